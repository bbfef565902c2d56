#include "cloning/recovery.h"

#include <algorithm>
#include <cmath>

#include "base/least_squares.h"

namespace understudy::cloning {
namespace {

using simulation::World;

constexpr double kSettling = 3;  // Time scales.
constexpr double kMemory = 50;   // Time scales over which costs are discounted, so that they stay finite.
constexpr double kNudge = 1e-6;

// A coordinate of the pose that cannot be moved from rest, such as a wheelchair's sideways, is sized like the others
// by how far it moves the body. Any other such state gets zero.
Vector SizesOfStates(const assist::Safeguard& guard) {
  const simulation::RestFamily& family = guard.world().family();
  const Vector reach = simulation::Reach(family, family.cells[family.home], guard.time_scale);
  Vector sizes = (reach.array() > 1e-7 * reach.maxCoeff()).select(reach, 0);
  const double moved = sizes.cwiseProduct(family.leverage).maxCoeff();
  for (const int state : family.pose) {
    if (sizes[state] == 0 && family.leverage[state] > 0) sizes[state] = moved / family.leverage[state];
  }
  return sizes;
}

}  // namespace

Recovery::Recovery(const assist::Safeguard& guard, const Senses& senses, Spread spread, uint64_t seed)
    : world_(guard.world()),
      horizon_(static_cast<int>(std::ceil(kSettling * guard.time_scale * world_.scene().rate))),
      eye_(senses, world_),
      normal_({seed, 2}),
      constants_(world_.Constants(world_.parameters())),
      now_(world_.program().ArrayFor(World::kAdvance, 0)),
      inputs_(world_.program().ArrayFor(World::kAdvance, 1)) {
  const Vector states = SizesOfStates(guard);
  sizes_.resize(states.size() + world_.rest_control().size());
  sizes_ << (states.array() > 0).select(states, 1), world_.family().half_ranges;
  spread_ = (states.array() > 0).cast<double>();
  spread_(world_.family().pose) *= spread.pose;
  spread_(world_.family().motion) *= spread.motion;
  step_.resize(states.size(), sizes_.size());
}

// By forward differences, one in each lane but the first.
void Recovery::Linearise(const simulation::Tick& tick, std::span<const double> control) {
  const int n = static_cast<int>(step_.rows());
  const int lanes = world_.program().lanes();
  for (int first = 0; first < step_.cols(); first += lanes - 1) {
    const int count = std::min<int>(lanes - 1, static_cast<int>(step_.cols()) - first);
    for (int lane = 0; lane < lanes; ++lane) {
      now_.at(0, lane) = tick.time;
      now_.Set(0, 1, lane, tick.state);
      inputs_.Set(0, 0, lane, control);
      if (const int column = first + lane - 1; lane > 0 && lane <= count) {
        (column < n ? now_.at(1 + column, lane) : inputs_.at(column - n, lane)) += kNudge * sizes_[column];
      }
    }
    for (int substep = 0; substep < world_.substeps(); ++substep) {
      world_.program().kernel(World::kAdvance)(constants_.row(), now_.row(), inputs_.row());
    }
    for (int lane = 1; lane <= count; ++lane) {
      for (int i = 0; i < n; ++i) step_(i, first + lane - 1) = (now_.at(1 + i, lane) - now_.at(1 + i, 0)) / sizes_[i];
    }
  }
  step_ *= std::exp(-kSettling / (kMemory * horizon_)) / kNudge;
}

// One step of the Riccati equation.
void Recovery::StepBack() {
  const Eigen::Index n = step_.rows();
  const Eigen::Index m = step_.cols() - n;
  const Matrix priced = step_.transpose().lazyProduct(value_);
  const Matrix joint = priced.lazyProduct(step_);
  gain_ = -SolvePositive(Matrix::Identity(m, m) + joint.bottomRightCorner(m, m), joint.bottomLeftCorner(m, n));
  const Matrix next = joint.topLeftCorner(n, n) + joint.topRightCorner(n, m).lazyProduct(gain_);
  value_ = (next + next.transpose()) / 2;
  value_.diagonal() += spread_.cwiseSign();
  if (value_.allFinite()) return;
  value_.setZero();
  gain_.setZero();
}

// To be ahead or behind on the way to a goal is no error. Correcting that would draw the policy to wherever a pilot
// lingered, and hold it there.
void Recovery::FindWay(const Demonstration& episode, int tick) {
  way_.setZero(step_.rows());
  if (!world_.scene().goal) return;
  const int before = std::max(tick - horizon_, 0);
  const int after = std::min(tick + horizon_, static_cast<int>(episode.controls.rows()) - 1);
  for (const int state : world_.family().pose) {
    if (spread_[state] > 0)
      way_[state] = (episode.states(after, state) - episode.states(before, state)) / sizes_[state];
  }
  way_.normalize();
}

// The two are opposite, so their corrections cancel, and add no noise to what the pilot did.
void Recovery::AddNear(simulation::Tick tick, std::span<const double> control, double weight, Samples& samples) {
  const Vector error = spread_.unaryExpr([&](double spread) { return spread * normal_(); });
  const Vector correction =
      gain_.lazyProduct((error - way_ * way_.dot(error)).eval()).cwiseProduct(sizes_.tail(gain_.rows()));
  const Vector own = Vector::Map(tick.state.data(), error.size());
  for (const double sign : {-1, 1}) {
    const Vector state = own + sign * error.cwiseProduct(sizes_.head(error.size()));
    const Vector corrected = Vector::Map(control.data(), correction.size()) + sign * correction;
    tick.state = {state.data(), tick.state.size()};
    samples.Add(eye_.Look(tick), {corrected.data(), control.size()}, weight);
  }
}

void Recovery::Add(const Demonstration& episode, const std::function<Use(int tick)>& use_of) {
  value_.setZero(step_.rows(), step_.rows());
  const int last = static_cast<int>(episode.controls.rows()) - 1;
  for (int k = last; k >= 0; --k) {
    const simulation::Tick tick = episode.At(k);
    const std::span<const double> control = RowOf(episode.controls, k);
    Linearise(tick, control);
    for (int repeat = k == last ? horizon_ : 1; repeat > 0; --repeat) StepBack();
    const Use use = use_of(k);
    if (use.samples == nullptr) continue;
    use.samples->Add(eye_.Look(tick), control, use.own);
    if (use.near == 0) continue;
    FindWay(episode, k);
    AddNear(tick, control, use.near, *use.samples);
  }
}

}  // namespace understudy::cloning
