#include "model/links.h"

#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>

#include "model/limits.h"

namespace understudy::model {
namespace {

constexpr double kGravity = 9.81;

// Empty if it is missing.
std::vector<Yaml> ExactItems(const Yaml& list, size_t count) {
  std::vector<Yaml> items = list.Items(kMaxYamlValues);
  if (list.present() && items.size() != count) list.Fail(fmt::format("needs {} values, not {}", count, items.size()));
  return list.ok() ? items : std::vector<Yaml>();
}

Eigen::Vector3d ReadVector(const Yaml& list, Eigen::Vector3d fallback) {
  std::ranges::transform(ExactItems(list, 3), fallback.data(), &Yaml::Number);
  return fallback;
}

Triple TripleOf(const symbolic::Exprs& values) { return {values[0], values[1], values[2]}; }

}  // namespace

std::string InertiaFault(double mass, const std::array<double, 6>& inertia) {
  if (mass < 0) return fmt::format("a negative mass, {}", mass);
  const auto [xx, xy, xz, yy, yz, zz] = inertia;
  Eigen::Matrix3d matrix{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
  if (matrix.isZero(0)) return "";
  matrix.diagonal().array() += 1e-6 * matrix.norm();  // A thin rod's least moment may be rounded to below zero.
  if (matrix(0, 0) > 0 && matrix.topLeftCorner<2, 2>().determinant() > 0 && matrix.determinant() > 0) return "";
  return "an inertia that is negative about some axis; check the signs, and which entry is which";
}

Links::Links(const Yaml& root, const Plant& plant, Scope& scope)
    : plant_(plant), scope_(scope), items_(root["links"].Items(kMaxLinks)) {
  if (items_.empty() && root["gravity"].present()) root["gravity"].Fail("acts on `links`, and there are none");
  for (const Yaml& item : items_) joints_.push_back(item["joint"].Label());
  if (std::ranges::count_if(joints_, [](const std::string& joint) { return !joint.empty(); }) > kMaxJoints) {
    root["links"].Fail(fmt::format("has more joints than the limit of {}", kMaxJoints));
  }
  std::vector<Link> links;
  for (const Yaml& item : items_) links.push_back(ReadLink(item));
  const Triple gravity = root["gravity"].present() ? TripleOf(ReadFixed(root["gravity"], 3)) : Triple{0, 0, -kGravity};
  if (links.empty() || !root.ok()) return;

  tree_.emplace(links, gravity);
  const symbolic::Exprs pivots = tree_->Pivots();
  for (size_t i = links.size(); i-- > 0;) {
    if (!links[i].joint || AtStart(pivots[i]) > 1e-15) continue;
    items_[i].Fail(fmt::format("the joint '{}' moves no mass of its own: give the link '{}' a mass and an inertia",
                               joints_[i], names_[i]));
  }
  const symbolic::Exprs zeros(links.size());
  const symbolic::Exprs weights = tree_->Imbalances(zeros, zeros, /*moving=*/false);
  for (int i = 0; i < links.size(); ++i) {
    for (const auto& [infix, values] : {std::pair("", tree_->Position(i)), {"v", tree_->Velocity(i)}}) {
      for (int k = 0; k < 3; ++k) AddOutput(items_[i], fmt::format("{}_{}{}", names_[i], infix, "xyz"[k]), values[k]);
    }
    if (links[i].joint && links[i].joint->leader < 0) AddOutput(items_[i], joints_[i] + "_gravity", -weights[i]);
  }
}

Link Links::ReadLink(const Yaml& item) {
  item.AllowKeys({"name", "parent", "origin", "rpy", "mass", "centre", "inertia", "joint", "type", "axis", "force",
                  "mimic", "multiplier", "offset"});
  Link link{.origin = TripleOf(ReadFixed(item["origin"], 3)),
            .rotation = RotationOf(ReadVector(item["rpy"], Eigen::Vector3d::Zero())),
            .mass = ReadFixed(item["mass"], 1)[0],
            .centre = TripleOf(ReadFixed(item["centre"], 3))};
  std::ranges::copy(ReadFixed(item["inertia"], 6), link.inertia.begin());
  if (const std::string parent = item["parent"].Label(); !parent.empty()) {
    link.parent = static_cast<int>(std::ranges::find(names_, parent) - names_.begin());
    if (link.parent == names_.size()) {
      item["parent"].Fail(fmt::format("no earlier link is named '{}'{}", parent, Alternatives(parent, names_)));
    }
  }
  names_.push_back(item.Required("name").Label());
  if (item["joint"].present()) link.joint = ReadJoint(item);
  for (const char* key : {"type", "axis", "force", "mimic"}) {
    if (!link.joint && item[key].present()) item[key].Fail("needs a `joint`");
  }
  std::array<double, 6> inertia{};
  std::ranges::transform(link.inertia, inertia.begin(), [&](symbolic::Expr entry) { return AtStart(entry); });
  if (const std::string fault = InertiaFault(AtStart(link.mass), inertia); !fault.empty()) {
    item.Fail(fmt::format("the link '{}' has {}", names_.back(), fault));
  }
  return link;
}

Joint Links::ReadJoint(const Yaml& item) {
  const std::string name = item["joint"].Label();
  Joint joint{.slides = item["type"].present() && item["type"].Choice({"revolute", "prismatic"}) == 1,
              .axis = ReadVector(item["axis"], Eigen::Vector3d::UnitZ()).normalized()};
  if (joint.axis.isZero()) item["axis"].Fail("must not be zero");
  if (std::ranges::count(joints_, name) > 1) item["joint"].Fail(fmt::format("two links have the joint '{}'", name));
  const std::string leader = item["mimic"].Label();
  const Yaml named = item[leader.empty() ? "joint" : "mimic"];
  joint.position = StateNamed(named, named.Label());
  joint.rate = StateNamed(named, named.Label() + "_rate");
  if (leader.empty()) return joint;
  joint.leader = static_cast<int>(std::ranges::find(joints_, leader) - joints_.begin());
  if (joint.leader == joints_.size()) named.Fail(fmt::format("no link has the joint '{}'", leader));
  joint.multiplier = item["multiplier"].NumberOr(1);
  joint.position = joint.multiplier * joint.position + item["offset"].NumberOr(0);
  joint.rate *= joint.multiplier;
  AddOutput(item, name, joint.position);
  AddOutput(item, name + "_rate", joint.rate);
  return joint;
}

// Expressions of the parameters alone; zeros if they are missing. One value is not written as a list.
symbolic::Exprs Links::ReadFixed(const Yaml& list, size_t count) {
  symbolic::Exprs values;
  for (const Yaml& item : count == 1 && list.present() ? std::vector{list} : ExactItems(list, count)) {
    values.push_back(scope_.Read(item, "").value);
    if (!values.back().is_invariant()) item.Fail("may use only numbers and parameters");
  }
  values.resize(count);
  return values;
}

symbolic::Expr Links::StateNamed(const Yaml& where, const std::string& name) const {
  const auto state = std::ranges::find(plant_.states, name, &Signal::name);
  if (state != plant_.states.end()) return state->symbol;
  where.Fail(fmt::format("needs a state named '{}'{}", name, Suggestion(name, NamesOf(plant_.states))));
  return 0;
}

double Links::AtStart(symbolic::Expr value) const { return items_[0].ok() ? AtInitialState(plant_, value) : 0; }

void Links::AddOutput(const Yaml& where, const std::string& name, symbolic::Expr value) {
  scope_.Declare(where, name, "an output of the links", value);
  outputs_.push_back({name, value, where.place()});
}

std::vector<Formula> Links::ReadForces() {
  if (!tree_) return {};
  symbolic::Exprs forces;
  for (const Yaml& item : items_) forces.push_back(item["force"].present() ? scope_.Read(item["force"], "").value : 0);
  const symbolic::Exprs accelerations = tree_->Accelerations(forces, /*moving=*/true);
  std::vector<size_t> driven;
  symbolic::Exprs unknowns(items_.size());
  for (size_t i = 0; i < items_.size(); ++i) {
    if (joints_[i].empty() || items_[i]["mimic"].present()) continue;
    const std::string rate = joints_[i] + "_rate";
    AddOutput(items_[i], joints_[i] + "_acceleration", accelerations[i]);
    rates_.push_back({joints_[i], StateNamed(items_[i], rate), items_[i].place()});
    rates_.push_back({rate, accelerations[i], items_[i].place()});
    driven.push_back(i);
    inverse_.accelerations.push_back(accelerations[i]);
    inverse_.unknowns.push_back(unknowns[i] = plant_.graph->Variable());
  }
  const symbolic::Exprs imbalances = tree_->Imbalances(forces, unknowns, /*moving=*/true);
  for (size_t k = 0; k < driven.size(); ++k) {
    inverse_.imbalances.push_back(imbalances[driven[k]]);
    symbolic::Exprs push(items_.size());
    push[driven[k]] = 1;
    const symbolic::Exprs response = tree_->Accelerations(push, /*moving=*/false);
    for (size_t j = 0; j <= k; ++j) inverse_.response.push_back(response[driven[j]]);
  }
  return outputs_;
}

std::optional<Formula> Links::RateOf(const std::string& state) const {
  const auto rate = std::ranges::find(rates_, state, &Formula::name);
  return rate == rates_.end() ? std::nullopt : std::optional(*rate);
}

}  // namespace understudy::model
