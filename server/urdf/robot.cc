#include "urdf/robot.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/limits.h"
#include "model/links.h"

namespace understudy::urdf {
namespace {

using tinyxml2::XMLElement;

constexpr size_t kMostListed = 12;

std::vector<const XMLElement*> Children(const XMLElement& element, const char* name = nullptr) {
  std::vector<const XMLElement*> children;
  for (auto* child = element.FirstChildElement(name); child != nullptr; child = child->NextSiblingElement(name)) {
    children.push_back(child);
  }
  return children;
}

// Keeps its first error, and goes on with harmless values.
class Reader {
 public:
  explicit Reader(std::string file) : file_(std::move(file)) {}

  absl::StatusOr<Robot> Read(const XMLElement& root) {
    robot_.name = Text(root, "name");
    IgnoreOthers(root, {"link", "joint"});
    const std::vector<const XMLElement*> links = Children(root, "link");
    const std::vector<const XMLElement*> joints = Children(root, "joint");
    if (std::max(links.size(), joints.size()) > model::kMaxLinks) {
      Fail(root, fmt::format("has more links or joints than the limit of {}", model::kMaxLinks));
    }
    for (size_t i = 0; i < links.size() && status_.ok(); ++i) ReadLink(*links[i]);
    for (size_t i = 0; i < joints.size() && status_.ok(); ++i) ReadJoint(*joints[i]);
    if (status_.ok()) Order(root, links);
    if (status_.ok()) FollowMimics();
    if (!status_.ok()) return status_;
    for (const auto& [what, items] : noted_) {
      const std::vector<std::string> listed(items.begin(),
                                            std::next(items.begin(), std::min(items.size(), kMostListed)));
      robot_.notes.push_back(
          fmt::format("{}: {}{}.", what, fmt::join(listed, ", "), items.size() > kMostListed ? " and more" : ""));
    }
    return std::move(robot_);
  }

 private:
  // The place names the link or joint that holds the element.
  void Fail(const XMLElement& element, const std::string& cause) {
    std::string key = element.Name();
    const XMLElement* owner = &element;
    while (owner->Parent()->ToElement() != nullptr && owner->Parent()->Parent()->ToElement() != nullptr) {
      owner = owner->Parent()->ToElement();
    }
    if (const char* name = owner->Attribute("name")) {
      key = fmt::format("{} '{}'{}", owner->Name(), name, owner == &element ? "" : ", " + key);
    }
    status_.Update(BadInput({file_, element.GetLineNum(), key}, cause));
  }

  void Note(const std::string& what, std::string item) {
    std::ranges::replace_if(item, [](char c) { return !absl::ascii_isprint(c); }, '?');
    noted_[what].insert(item.substr(0, 2 * model::kMaxNameBytes));
  }

  std::string Text(const XMLElement& element, const char* attribute) {
    const char* text = element.Attribute(attribute);
    if (text == nullptr || *text == '\0') Fail(element, fmt::format("needs the attribute '{}'", attribute));
    if (text != nullptr && absl::StrContains(text, "${")) Fail(element, kXacro);
    return text == nullptr ? "" : text;
  }

  std::string Name(const XMLElement& element, const char* attribute) {
    const std::string given = Text(element, attribute);
    if (const std::string fault = model::LabelFault(given); !fault.empty()) Fail(element, "the name " + fault);
    const std::string name = AsName(given);
    if (name != given) Note("Renamed, to be fit for equations", fmt::format("{} to {}", given, name));
    return name;
  }

  // Leaves `numbers` as they are if the element or the attribute is missing.
  void Numbers(const XMLElement* element, const char* attribute, std::span<double> numbers) {
    if (element == nullptr || element->Attribute(attribute) == nullptr) return;
    const std::string text = Text(*element, attribute);
    const std::vector<std::string> words = absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
    bool read = words.size() == numbers.size();
    for (size_t i = 0; read && i < words.size(); ++i) {
      read = absl::SimpleAtod(words[i], &numbers[i]) && std::isfinite(numbers[i]);
    }
    if (read) return;
    Fail(*element, fmt::format("{}=\"{:.100}\" must be {}, with a point for decimals", attribute, text,
                               numbers.size() == 1 ? "a number" : "three numbers between spaces"));
  }
  void Number(const XMLElement* element, const char* attribute, double& number) {
    Numbers(element, attribute, {&number, 1});
  }

  const XMLElement& Required(const XMLElement& element, const char* name) {
    const XMLElement* child = element.FirstChildElement(name);
    if (child == nullptr) Fail(element, fmt::format("needs a <{}>", name));
    return child == nullptr ? element : *child;
  }

  void IgnoreOthers(const XMLElement& element, std::initializer_list<std::string_view> known) {
    for (const XMLElement* child : Children(element)) {
      if (absl::StartsWith(child->Name(), "xacro:")) Fail(*child, kXacro);
      if (std::ranges::count(known, child->Name()) == 0) Note("Ignored", fmt::format("<{}>", child->Name()));
    }
  }

  Pose ReadOrigin(const XMLElement& element) {
    Pose pose;
    Numbers(element.FirstChildElement("origin"), "xyz", {pose.xyz.data(), 3});
    Numbers(element.FirstChildElement("origin"), "rpy", {pose.rpy.data(), 3});
    return pose;
  }

  void ReadLink(const XMLElement& element) {
    const std::string name = Name(element, "name");
    if (links_.contains(name)) Fail(element, fmt::format("another link is named '{}' too", name));
    Link& link = links_[name] = {.name = name};
    IgnoreOthers(element, {"inertial"});
    const XMLElement* inertial = element.FirstChildElement("inertial");
    if (inertial == nullptr) return;
    const XMLElement& mass = Required(*inertial, "mass");
    Text(mass, "value");
    Number(&mass, "value", link.mass);
    const XMLElement& inertia = Required(*inertial, "inertia");
    constexpr std::array kEntries = {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"};
    for (const char* moment : {"ixx", "iyy", "izz"}) Text(inertia, moment);
    for (size_t i = 0; i < kEntries.size(); ++i) Number(&inertia, kEntries[i], link.inertia[i]);
    if (const std::string fault = model::InertiaFault(link.mass, link.inertia); !fault.empty()) {
      Fail(*inertial, "the link has " + fault);
    }
    const auto [xx, xy, xz, yy, yz, zz] = link.inertia;
    if (2 * std::max({xx, yy, zz}) > 1.001 * (xx + yy + zz)) {
      Note("Kept, though no real body has one moment of inertia above the sum of the other two", name);
    }
    const Pose pose = ReadOrigin(*inertial);
    const Eigen::Matrix3d turn = model::RotationOf(pose.rpy);
    const Eigen::Matrix3d m = turn * Eigen::Matrix3d{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}} * turn.transpose();
    link.centre = pose.xyz;
    link.inertia = {m(0, 0), m(0, 1), m(0, 2), m(1, 1), m(1, 2), m(2, 2)};
  }

  Link* LinkOf(const XMLElement& joint, const char* role) {
    const XMLElement& element = Required(joint, role);
    const std::string name = Name(element, "link");
    if (links_.contains(name)) return &links_[name];
    std::vector<std::string> names;
    for (const auto& [other, link] : links_) names.push_back(other);
    Fail(element, fmt::format("there is no link '{}'{}", name, Suggestion(name, names)));
    return nullptr;
  }

  void ReadJoint(const XMLElement& element) {
    const Link* parent = LinkOf(element, "parent");
    Link* child = LinkOf(element, "child");
    if (!status_.ok()) return;
    if (!child->parent.empty())
      Fail(element, fmt::format("the link '{}' has two parents; only trees are supported", child->name));
    child->parent = parent->name;
    child->origin = ReadOrigin(element);
    children_[parent->name].push_back(child->name);
    IgnoreOthers(element, {"parent", "child", "origin", "axis", "limit", "dynamics", "mimic"});
    const std::string type = absl::AsciiStrToLower(Text(element, "type"));
    if (type == "fixed") return;
    if (type != "revolute" && type != "continuous" && type != "prismatic") {
      Fail(element, fmt::format("the type '{:.100}' is not supported: the base is fixed, and joints are revolute, "
                                "continuous, prismatic or fixed",
                                type));
    }
    Joint& joint = child->joint.emplace(
        Joint{.name = Name(element, "name"), .slides = type == "prismatic", .endless = type == "continuous"});
    if (!joints_.try_emplace(joint.name, &joint, &element).second) Fail(element, "another joint has this name too");
    Numbers(element.FirstChildElement("axis"), "xyz", {joint.axis.data(), 3});
    if (joint.axis.isZero()) Fail(element, "its axis is zero");
    ReadLimits(element, joint);
    ReadDynamics(element.FirstChildElement("dynamics"), joint);
    if (const XMLElement* mimic = element.FirstChildElement("mimic")) {
      joint.leader = Name(*mimic, "joint");
      Number(mimic, "multiplier", joint.multiplier);
      Number(mimic, "offset", joint.offset);
    }
  }

  // Exporters write zeros for limits that nobody filled in.
  void ReadLimits(const XMLElement& element, Joint& joint) {
    const XMLElement* limit = element.FirstChildElement("limit");
    Joint read{.lower = 0, .upper = 0, .effort = 0, .velocity = 0};
    Number(limit, "lower", read.lower);
    Number(limit, "upper", read.upper);
    Number(limit, "effort", read.effort);
    Number(limit, "velocity", read.velocity);
    if (!joint.endless && (read.lower != 0 || read.upper != 0)) {
      if (read.lower >= read.upper) Fail(*limit, "lower must be below upper");
      joint.lower = read.lower, joint.upper = read.upper;
    }
    if (read.effort > 0) joint.effort = read.effort;
    if (read.velocity > 0) joint.velocity = read.velocity;
    const auto note = [&](const char* kind, double value) {
      if (std::isinf(value)) Note(fmt::format("The {} limit is zero or missing, and taken as none", kind), joint.name);
    };
    note("position", joint.endless ? 0 : joint.upper);
    note("effort", joint.effort);
    note("velocity", joint.velocity);
  }

  void ReadDynamics(const XMLElement* dynamics, Joint& joint) {
    if (dynamics == nullptr) return;
    Number(dynamics, "damping", joint.damping);
    Number(dynamics, "friction", joint.friction);
    if (joint.damping < 0 || joint.friction < 0) Fail(*dynamics, "damping and friction cannot be negative");
    for (auto* attribute = dynamics->FirstAttribute(); attribute != nullptr; attribute = attribute->Next()) {
      const std::string name = attribute->Name();
      if (name != "damping" && name != "friction") Note("Ignored in <dynamics>", name);
    }
  }

  void Order(const XMLElement& root, const std::vector<const XMLElement*>& elements) {
    std::vector<std::string> waiting;
    for (const auto& [name, link] : links_) {
      if (link.parent.empty()) waiting.push_back(name);
    }
    if (waiting.size() > 1) {
      return Fail(root, fmt::format("no joint leads to '{}' or to '{}'; a robot has one root", waiting[0], waiting[1]));
    }
    while (!waiting.empty()) {
      const std::vector<std::string>& children = children_[waiting.back()];
      robot_.links.push_back(links_[waiting.back()]);
      waiting.pop_back();
      waiting.insert(waiting.end(), children.rbegin(), children.rend());
    }
    if (robot_.links.size() < elements.size()) Fail(root, "its joints form a loop; only trees are supported");
    if (joints_.empty()) Fail(root, "has no joint that moves");
  }

  void FollowMimics() {
    for (Link& link : robot_.links) {
      if (!link.joint) continue;
      Joint& joint = *link.joint;
      const XMLElement& element = *joints_[joint.name].second;
      for (size_t hops = 0; !joint.leader.empty(); ++hops) {
        const auto found = joints_.find(joint.leader);
        if (found == joints_.end())
          return Fail(element, fmt::format("it mimics '{}', which is no joint that moves", joint.leader));
        if (hops > joints_.size()) return Fail(element, "mimics follow each other in a circle");
        const Joint& leader = *found->second.first;
        if (leader.leader.empty()) break;
        joint.offset += joint.multiplier * leader.offset;
        joint.multiplier *= leader.multiplier;
        joint.leader = leader.leader;
      }
      if (!joint.leader.empty()) Note("A mimic has no state or actuator, and its own limits are ignored", joint.name);
    }
  }

  static constexpr const char* kXacro = "this is a xacro file; expand it first, with 'xacro robot.xacro > robot.urdf'";

  std::string file_;
  absl::Status status_;
  Robot robot_;
  std::map<std::string, Link> links_;
  std::map<std::string, std::vector<std::string>> children_;
  std::map<std::string, std::pair<const Joint*, const XMLElement*>> joints_;
  std::map<std::string, std::set<std::string>> noted_;
};

}  // namespace

std::string AsName(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return !name.empty() && absl::ascii_isdigit(name[0]) ? "_" + name : name;
}

bool IsUrdf(const Source& source) {
  const size_t first = source.text.find_first_not_of(" \t\r\n\ufeff");
  return absl::EndsWithIgnoreCase(source.name, ".urdf") ||
         (first != std::string::npos && source.text[first] == '<' && source.text.compare(first, 2, "<<") != 0);
}

absl::StatusOr<Robot> ReadRobot(const Source& source) {
  if (source.text.size() > model::kMaxFileBytes) {
    return BadInput({source.name},
                    fmt::format("the file is larger than the limit of {} MiB", model::kMaxFileBytes >> 20));
  }
  if (absl::StrContains(source.text, '\0')) return BadInput({source.name}, "this is not UTF-8 text; save it as UTF-8");
  tinyxml2::XMLDocument document;
  if (document.Parse(source.text.data(), source.text.size()) != tinyxml2::XML_SUCCESS) {
    return BadInput({source.name, document.ErrorLineNum()}, fmt::format("not valid XML ({})", document.ErrorName()));
  }
  const XMLElement* root = document.FirstChildElement("robot");
  if (root == nullptr) return BadInput({source.name}, "a URDF has <robot> as its outermost element");
  return Reader(source.name).Read(*root);
}

}  // namespace understudy::urdf
