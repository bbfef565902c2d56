#include "assist/safeguard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "assist/backup_kernels.h"
#include "assist/comfort.h"
#include "planning/equations.h"
#include "symbolic/traverse.h"

namespace understudy::assist {
namespace {

using simulation::RestFamily;
using simulation::World;

constexpr int kLeastHeldTicks = 4;
// Time scales. A shorter hold changes fewer ticks, but at 0.2 a reckless lander is sometimes cornered by an obstacle.
constexpr double kHold = 0.25;
constexpr double kStepsInTimeScale = 3;
constexpr double kHorizon = 20;  // Time scales.
constexpr int kMostSteps = 400;
constexpr double kNoiseDeviations = 3;

Matrix PushesOf(const RestFamily& family, const Matrix& gain) {
  std::vector<Vector> singles;
  for (const int state : family.pose) singles.push_back(gain.col(state).cwiseQuotient(family.half_ranges).normalized());
  std::vector<Vector> directions = singles;
  for (size_t i = 0; i < singles.size(); ++i) {
    for (size_t j = 0; j < i; ++j)
      directions.insert(directions.end(), {singles[i] + singles[j], singles[i] - singles[j]});
  }
  Matrix pushes(2 * directions.size(), gain.rows());
  for (int i = 0; i < directions.size(); ++i) {
    pushes.row(2L * i) =
        directions[i].cwiseProduct(family.half_ranges) / std::max(directions[i].cwiseAbs().maxCoeff(), 1e-6);
    pushes.row((2L * i) + 1) = -pushes.row(2L * i);
  }
  return pushes;
}

// One column for each Wiener process, at rest.
Matrix NoiseAtRest(const World& world) {
  symbolic::Graph graph;
  const planning::Equations eq(world.task(), graph);
  const auto numbers = [](const auto& values) { return symbolic::Exprs(values.begin(), values.end()); };
  Matrix noise(eq.x.size(), world.scene().plant.noise.size());
  for (int j = 0; j < noise.cols(); ++j) {
    const symbolic::Exprs column = symbolic::Substitute(
        eq.At(world.scene().plant.noise[j], numbers(world.rest_state()), numbers(world.rest_control()), 0),
        eq.plant_parameters, numbers(world.parameters()));
    for (int i = 0; i < noise.rows(); ++i) noise(i, j) = column[i].value();
  }
  return noise;
}

// Follows the stop from a unit error in each state. Returns how far that moves the body at most, and the standard
// deviation of where the noise moves it within `noisy_time`.
std::pair<Vector, double> Respond(const World& world, const Matrix& closed, double step, int steps, double noisy_time) {
  const Matrix transition = simulation::Transition(closed, step);
  const Matrix noise = NoiseAtRest(world);
  Matrix response = world.family().leverage.asDiagonal();
  Vector moved = Vector::Zero(closed.rows());
  Vector variances = moved;
  for (int k = 0; k < steps; ++k) {
    moved = moved.cwiseMax(response.colwise().norm().transpose());
    response = response.lazyProduct(transition).eval();
    if (k * step < noisy_time) variances += step * response.lazyProduct(noise).rowwise().squaredNorm();
  }
  return {moved, std::sqrt(variances.maxCoeff())};
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Safeguard>> Safeguard::Create(std::shared_ptr<const World> world,
                                                                   double time_scale, symbolic::Compiler& compiler) {
  const model::Scene& scene = world->scene();
  const RestFamily& family = world->family();
  auto program = CompileBackups(*world, compiler);
  if (!program.ok()) return program.status();
  auto guard = std::make_shared<Safeguard>();
  guard->program_ = *std::move(program);
  guard->time_scale = time_scale;
  guard->hold = std::max(kLeastHeldTicks / scene.rate, time_scale * kHold);

  const Comfort comfort(*world);
  guard->most_rates =
      Vector::NullaryExpr(family.half_ranges.size(), [&](Eigen::Index j) { return scene.plant.controls[j].max_rate; });
  guard->gentle_rates = guard->most_rates.cwiseMin(comfort.Rates());
  for (const simulation::Trim& trim : family.cells) {
    const simulation::Regulator regulator(family, trim, time_scale, 1 / scene.rate);
    guard->cells.push_back({regulator, LawOf(family, trim, regulator), PushesOf(family, regulator.gain)});
    comfort.Restrain(trim, regulator, guard->cells.back().pushes);
  }
  const simulation::Trim& home = family.cells[family.home];
  const Matrix closed = home.a + home.b.lazyProduct(guard->cells[family.home].regulator.stop);
  const auto [radius, growth] = simulation::Spectrum(closed(family.motion, family.motion));
  if (!(growth < -1 / (kHorizon * time_scale))) {
    return BadInput({scene.file, 0, "plant"}, fmt::format("no feedback brings '{}' to a stop", scene.plant.name));
  }
  const double fastest = std::max(radius, simulation::Spectrum(home.a).first);
  guard->step = std::min(time_scale / kStepsInTimeScale, 1 / fastest);
  // Across the whole range and back.
  const double slewing = 4 * family.half_ranges.cwiseQuotient(guard->gentle_rates).maxCoeff();
  const double horizon = std::max(kHorizon * time_scale, -8 / growth) + slewing;
  guard->most_steps = static_cast<int>(std::min<double>(horizon / guard->step, kMostSteps));

  const auto [moved, deviation] = Respond(*world, closed, guard->step, guard->most_steps, guard->hold + scene.delay);
  guard->margin = std::max(scene.margin, 2 * kNoiseDeviations * deviation);
  // An error that would still move the body by a quarter of the margin is not rest.
  const Vector tolerances = (scene.margin / 4 * moved.cwiseInverse())
                                .cwiseMin(simulation::Reach(family, home, time_scale).cwiseMax(1e-6) / 4);
  guard->tolerances = tolerances(family.motion);
  guard->world_ = std::move(world);
  return guard;
}

}  // namespace understudy::assist
