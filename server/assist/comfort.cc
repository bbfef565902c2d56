#include "assist/comfort.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::assist {
namespace {

// For how many natural times a change of control counts. If the plant does not settle by itself, its response grows
// without end, but feedback soon answers it.
constexpr double kSettling = 6;
constexpr double kUnsettled = 1;
constexpr double kMostTicks = 2000;
constexpr size_t kMostCells = 32;

symbolic::Exprs CentresOf(const model::Scene& scene) {
  symbolic::Exprs centres;
  for (const model::BodyPart& part : scene.body) centres.insert(centres.end(), part.at.begin(), part.at.end());
  return centres;
}

}  // namespace

Comfort::Comfort(const simulation::World& world)
    : world_(world), centres_(world.scene().plant, CentresOf(world.scene())) {}

Matrix Comfort::Jacobian(const simulation::Trim& trim) const {
  constexpr double kNudge = 1e-6;
  const auto at = [&](Eigen::Index i, double nudge) -> Vector {
    std::vector<double> state(trim.state.begin(), trim.state.end());
    state[i] += nudge;
    const std::vector<double> centres = centres_(0, state, {});
    return Vector::Map(centres.data(), std::ssize(centres));
  };
  Matrix jacobian(world_.scene().body.size() * world_.scene().dimensions, trim.state.size());
  for (int i = 0; i < jacobian.cols(); ++i) jacobian.col(i) = (at(i, kNudge) - at(i, -kNudge)) / (2 * kNudge);
  return jacobian;
}

// Any history of the controls is a sum of steps, one a tick. So the most jerk is the sum over time of the size of the
// third difference of the response to the largest step, with the worst signs.
double Comfort::MostJerk(const simulation::Trim& trim, const Vector& rates) const {
  const model::Scene& scene = world_.scene();
  const std::vector<int>& motion = world_.family().motion;
  const Eigen::Index n = trim.a.rows();
  const Eigen::Index m = trim.b.cols();
  Matrix joint = Matrix::Zero(n + m, n + m);
  joint.topRows(n) << trim.a, trim.b;
  const Matrix transition = simulation::Transition(joint, 1 / scene.rate);
  const Matrix jacobian = Jacobian(trim);
  const bool settles = simulation::Spectrum(trim.a(motion, motion)).second * world_.natural_time() < -1 / kSettling;
  const double ticks = std::min((settles ? kSettling : kUnsettled) * world_.natural_time() * scene.rate, kMostTicks);

  Matrix response = Matrix::Zero(n + m, m);
  response.bottomRows(m).diagonal() = rates / scene.rate;
  std::array<Matrix, 3> before;
  before.fill(Matrix::Zero(jacobian.rows(), m));
  Vector jerks = Vector::Zero(std::ssize(scene.body));
  for (int tick = 0; tick < ticks; ++tick) {
    response = transition.lazyProduct(response).eval();
    const Matrix places = jacobian.lazyProduct(response.topRows(n));
    const Matrix third = places - 3 * before[0] + 3 * before[1] - before[2];
    before = {places, before[0], before[1]};
    for (Eigen::Index part = 0; part < jerks.size(); ++part) {
      const Matrix own = third.middleRows(part * scene.dimensions, scene.dimensions);
      jerks[part] += std::sqrt(own.transpose().lazyProduct(own).cwiseAbs().sum());
    }
  }
  return jerks.maxCoeff() * std::pow(scene.rate, 3);
}

// Every control takes equally long to cross its range.
Vector Comfort::Rates() const {
  const simulation::RestFamily& family = world_.family();
  const double bound = world_.scene().intervention.jerk;
  if (!std::isfinite(bound)) return Vector::Constant(family.half_ranges.size(), model::kUnlimited);
  double most = MostJerk(family.cells[family.home], family.half_ranges);
  for (size_t cell = 0; cell < family.cells.size(); cell += 1 + (family.cells.size() / kMostCells)) {
    if (family.cells[cell].holds) most = std::max(most, MostJerk(family.cells[cell], family.half_ranges));
  }
  return family.half_ranges * bound / most;
}

void Comfort::Restrain(const simulation::Trim& trim, const simulation::Regulator& regulator, Matrix& pushes) const {
  const model::Scene& scene = world_.scene();
  if (!std::isfinite(scene.intervention.speed)) return;
  const Matrix jacobian = Jacobian(trim);
  const Matrix by_pose =
      jacobian(Eigen::all, world_.family().pose) + jacobian.lazyProduct(trim.slopes.topRows(trim.state.size()));
  const Matrix by_push = by_pose.lazyProduct(regulator.drift);
  for (auto push : pushes.rowwise()) {
    const Vector velocities = by_push.lazyProduct(push.transpose());
    const double speed = velocities.reshaped(scene.dimensions, Eigen::AutoSize).colwise().norm().maxCoeff();
    if (speed > scene.intervention.speed) push *= scene.intervention.speed / speed;
  }
}

}  // namespace understudy::assist
