#include "simulation/world.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/geometry.h"
#include "simulation/regulator.h"
#include "symbolic/traverse.h"

namespace understudy::simulation {
namespace {

using symbolic::Join;

enum MeasuredSlot : uint8_t { kLeastLimit, kGoal, kCentres };

constexpr double kMarginsInNaturalTime = 4;
constexpr double kLeastTicks = 8;
constexpr double kLongestTime = 60;
constexpr double kMostSubsteps = 200;

symbolic::ProgramSource Trace(const model::Scene& scene, const model::Task& task, symbolic::Graph& graph) {
  const planning::Equations eq(task, graph);
  const Expr time = graph.Variable();
  const Geometry geometry(scene, eq, eq.x, time);
  const Expr goal = scene.goal ? eq.At({&*scene.goal, 1}, eq.x, eq.u, time)[0] : 0;
  const Exprs draws = graph.Variables(scene.plant.noise.size());
  Exprs next = eq.Next(eq.x, eq.u);
  const std::vector<Exprs> noise = eq.Noise(eq.x, eq.u);
  for (size_t j = 0; j < noise.size(); ++j) next = planning::AddScaled(next, draws[j], noise[j]);
  next = symbolic::Substitute(next, Exprs{eq.step}, Exprs{time / eq.dt});
  const Exprs now = Join({Exprs{time}, eq.x});
  return {eq.parameters,
          {{{now}, {{}, Join({Exprs{geometry.LeastLimit(), goal}, geometry.centres})}},
           {{now, Join({Exprs{time + eq.dt}, next})}, {Join({eq.u, draws})}}}};
}

}  // namespace

absl::StatusOr<std::shared_ptr<const World>> World::Create(model::Scene scene, symbolic::Compiler& compiler) {
  const model::Task task = AsTask(scene);
  auto program = compiler.Compile("world" + planning::Equations::Identity(task),
                                  [&](symbolic::Graph& graph) { return Trace(scene, task, graph); });
  if (!program.ok()) return program.status();
  absl::StatusOr<RestFamily> family = RestFamily::Find(scene);
  if (!family.ok()) return family.status();
  return std::make_shared<const World>(std::move(scene), *std::move(family), *std::move(program));
}

World::World(model::Scene scene, RestFamily family, std::shared_ptr<const symbolic::Program> program)
    : scene_(std::move(scene)),
      task_(AsTask(scene_)),
      family_(std::move(family)),
      program_(std::move(program)),
      parameters_(planning::ProblemFrom(task_, {}).parameters),
      natural_time_(kLeastTicks / scene_.rate) {
  const Trim& home = family_.cells[family_.home];
  fastest_rate_ = Spectrum(home.a).first;
  // Away from rest a plant may be a few times as stiff, and Runge-Kutta should stay accurate, not just stable.
  substeps_ = static_cast<int>(std::clamp(std::ceil(4 * fastest_rate_ / scene_.rate), 1.0, kMostSubsteps));
  const auto moved = [&] { return Reach(family_, home, natural_time_).cwiseProduct(family_.leverage).maxCoeff(); };
  while (natural_time_ < kLongestTime && moved() > 0 && moved() < kMarginsInNaturalTime * scene_.margin) {
    natural_time_ *= 1.1;
  }
}

symbolic::LaneArray World::Constants(const Vector& parameters, double seconds) const {
  const planning::Problem problem{.parameters = parameters, .duration = seconds > 0 ? seconds : task_.duration};
  return program_->ConstantsInEveryLane(planning::Equations::ParameterValues(problem, seconds > 0 ? 1 : substeps_));
}

Gauge::Gauge(const World& world)
    : world_(world),
      constants_(world.Constants(world.parameters())),
      input_(world.program().ArrayFor(World::kMeasure, 0)),
      output_(world.program().ArrayFor(World::kMeasure, 1)) {}

double Gauge::Clearance(double time, std::span<const double> state, std::span<const Obstacle> obstacles) {
  input_.at(0, 0) = time;
  input_.Set(0, 1, 0, state);
  MeasureLanes(input_);
  return LaneClearance(0, obstacles, 0, 0);
}

double Gauge::PathClearance(std::span<const Obstacle> obstacles) const {
  return Distance(0, obstacles, 0, model::kUnlimited);
}

void Gauge::MeasureLanes(const symbolic::LaneArray& now) {
  world_.program().kernel(World::kMeasure)(constants_.row(), now.row(), output_.row());
}

double Gauge::LaneClearance(int lane, std::span<const Obstacle> obstacles, double from, double seconds) const {
  return std::min(output_.at(kLeastLimit, lane), Distance(lane, obstacles, from, seconds));
}

double Gauge::goal(int lane) const { return output_.at(kGoal, lane); }

Eigen::Vector3d Gauge::Centre(int part, int lane) const {
  const int dimensions = world_.scene().dimensions;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  for (int i = 0; i < dimensions; ++i) centre[i] = output_.at(kCentres + (part * dimensions) + i, lane);
  return centre;
}

double Gauge::Distance(int lane, std::span<const Obstacle> obstacles, double from, double seconds) const {
  const model::Scene& scene = world_.scene();
  double least = model::kUnlimited;
  int index = 0;
  for (const model::BodyPart& part : scene.body) {
    const Eigen::Vector3d centre = Centre(index++, lane);
    if (!centre.allFinite()) return -model::kUnlimited;
    for (const Obstacle& obstacle : obstacles) {
      const Eigen::Vector3d velocity(obstacle.velocity.data());
      Eigen::Vector3d offset = centre - Eigen::Vector3d(obstacle.at.data()) - (from * velocity);
      if (seconds > 0 && offset.dot(velocity) > 0) {
        offset -= std::min(seconds, offset.dot(velocity) / velocity.squaredNorm()) * velocity;
      }
      least = std::min(least, offset.norm() - obstacle.radius - part.radius);
    }
  }
  return least;
}

}  // namespace understudy::simulation
