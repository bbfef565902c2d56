#include "simulation/episode.h"

#include <algorithm>
#include <cmath>

#include "simulation/normal_stream.h"
#include "simulation/traffic.h"

namespace understudy::simulation {
namespace {

enum Purpose : uint8_t { kSetUp, kNoise, kTraffic, kPilot };

// The plant as it really is. Its parameters' errors change how it moves, but not its shape.
class Body {
 public:
  Body(const World& world, const Conditions& conditions, uint64_t seed)
      : world_(world),
        random_({seed, kSetUp}),
        state_(DrawStart()),
        constants_(world.Constants(DrawParameters(conditions.model_error))),
        now_(world.program().ArrayFor(World::kAdvance, 0)),
        inputs_(world.program().ArrayFor(World::kAdvance, 1)) {
    random_ = {seed, kNoise};
    now_.Set(0, 1, 0, state_);
  }

  std::span<const double> state() const { return state_; }

  void Advance(std::span<const double> control) {
    inputs_.Set(0, 0, 0, control);
    for (int substep = 0; substep < world_.substeps(); ++substep) {
      for (size_t slot = control.size(); slot < inputs_.slots(); ++slot) inputs_.at(slot, 0) = random_();
      world_.program().kernel(World::kAdvance)(constants_.row(), now_.row(), inputs_.row());
    }
    now_.Get(0, 1, 0, state_);
  }

 private:
  std::vector<double> DrawStart() {
    std::vector<double> start;
    for (const model::Draw& draw : world_.scene().start)
      start.push_back(draw.base.value() + (draw.width * random_.Uniform()));
    return start;
  }

  Vector DrawParameters(double error) {
    Vector parameters = world_.parameters();
    for (double& value : parameters) value *= 1 + (error * (2 * random_.Uniform() - 1));
    return parameters;
  }

  const World& world_;
  NormalStream random_;
  std::vector<double> state_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray now_;
  symbolic::LaneArray inputs_;
};

}  // namespace

Episode RunEpisode(const World& world, Pilot& pilot, Arbiter& arbiter, const Conditions& conditions, uint64_t seed,
                   const TickListener& listener) {
  const model::Scene& scene = world.scene();
  const int64_t ticks =
      std::llround((conditions.time_limit > 0 ? conditions.time_limit : scene.time_limit) * scene.rate);
  const int64_t delay = std::llround(conditions.delay * scene.rate);
  Body body(world, conditions, seed);
  Traffic traffic(scene, NormalStream({seed, kTraffic}).Bits());
  Gauge gauge(world);
  pilot.Begin(NormalStream({seed, kPilot}).Bits());
  arbiter.Reset();
  // The answers on their way, by tick. Until the first arrives, the plant is held as at rest.
  Matrix answers = world.rest_control().transpose().replicate(delay + 1, 1);

  Episode episode;
  for (;; ++episode.ticks) {
    Tick tick{
        .time = episode.ticks / scene.rate, .state = body.state(), .delay = static_cast<double>(delay) / scene.rate};
    tick.obstacles = traffic.At(tick.time, tick.state);
    const bool finite = std::ranges::all_of(tick.state, [](double value) { return std::isfinite(value); });
    const double clearance = finite ? gauge.Clearance(tick.time, tick.state, tick.obstacles) : -model::kUnlimited;
    episode.least_clearance = std::min(episode.least_clearance, clearance);
    if (clearance <= 0) {
      episode.outcome = Outcome::kCrash;
    } else if (pilot.seeks_goal() && gauge.at_goal()) {
      episode.outcome = Outcome::kSuccess;
    }
    if (episode.outcome != Outcome::kTimeout || episode.ticks >= ticks) {
      if (listener) listener(tick, nullptr, {});
      return episode;
    }
    tick.input = pilot.Fly(tick);
    const Decision decision = arbiter.Decide(tick);
    episode.changed += std::ranges::equal(decision.control, tick.input) ? 0 : 1;
    episode.uncertified += decision.certified ? 0 : 1;
    std::ranges::copy(decision.control, RowOf(answers, (episode.ticks + delay) % (delay + 1)).begin());
    const std::span<const double> acted = RowOf(answers, episode.ticks % (delay + 1));
    if (listener) listener(tick, &decision, acted);
    body.Advance(acted);
  }
}

}  // namespace understudy::simulation
