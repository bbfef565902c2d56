#include "simulation/episode.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/signals.h"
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

struct Stepper::Parts {
  double rate;
  int64_t ticks;
  int64_t delay;
  Body body;
  Traffic traffic;
  Gauge gauge;
  // The answers on their way, by tick. Until the first arrives, the plant is held as at rest.
  Matrix answers;
  std::span<const model::Signal> controls;
  std::vector<double> input = std::vector<double>(controls.size());

  // As near to `wanted` as the controls get in a tick from `last`, which may be `result` itself.
  std::span<const double> Slew(std::span<const double> wanted, std::span<const double> last,
                               std::span<double> result) const {
    for (size_t i = 0; i < wanted.size(); ++i) result[i] = model::Slew(controls[i], wanted[i], last[i], 1 / rate);
    return result.first(wanted.size());
  }
};

Stepper::Stepper(const World& world, Pilot& pilot, Arbiter& arbiter, const Conditions& conditions, uint64_t seed,
                 TickListener listener)
    : pilot_(pilot), arbiter_(arbiter), listener_(std::move(listener)) {
  const model::Scene& scene = world.scene();
  const double time_limit = conditions.time_limit > 0 ? conditions.time_limit : scene.time_limit;
  const int64_t delay = std::llround(conditions.delay * scene.rate);
  parts_ =
      std::make_unique<Parts>(scene.rate, std::llround(time_limit * scene.rate), delay, Body(world, conditions, seed),
                              Traffic(scene, NormalStream({seed, kTraffic}).Bits()), Gauge(world),
                              world.rest_control().transpose().replicate(delay + 1, 1), scene.plant.controls);
  pilot.Begin(NormalStream({seed, kPilot}).Bits());
  arbiter.Reset();
  Judge();
}

Stepper::~Stepper() = default;

void Stepper::Judge() {
  Parts& parts = *parts_;
  now_ = {.time = episode_.ticks / parts.rate,
          .state = parts.body.state(),
          .delay = static_cast<double>(parts.delay) / parts.rate};
  now_.obstacles = parts.traffic.At(now_.time, now_.state);
  const bool finite = std::ranges::all_of(now_.state, [](double value) { return std::isfinite(value); });
  clearance_ = finite ? parts.gauge.Clearance(now_.time, now_.state, now_.obstacles) : -model::kUnlimited;
  episode_.least_clearance = std::min(episode_.least_clearance, clearance_);
  if (clearance_ <= 0) {
    episode_.outcome = Outcome::kCrash;
  } else if (pilot_.seeks_goal() && parts.gauge.at_goal()) {
    episode_.outcome = Outcome::kSuccess;
  }
  over_ = episode_.outcome != Outcome::kTimeout || episode_.ticks >= parts.ticks;
  if (over_ && listener_) listener_(now_, nullptr, {});
}

void Stepper::Step() {
  Matrix& answers = parts_->answers;
  const int64_t delay = parts_->delay;
  const std::span<const double> last = RowOf(answers, (episode_.ticks + (2 * delay)) % (delay + 1));
  now_.input = parts_->Slew(pilot_.Fly(now_), last, parts_->input);
  const Decision decision = arbiter_.Decide(now_);
  episode_.changed += std::ranges::equal(decision.control, now_.input) ? 0 : 1;
  episode_.uncertified += decision.certified ? 0 : 1;
  parts_->Slew(decision.control, last, RowOf(answers, (episode_.ticks + delay) % (delay + 1)));
  const std::span<const double> acted = RowOf(answers, episode_.ticks % (delay + 1));
  if (listener_) listener_(now_, &decision, acted);
  parts_->body.Advance(acted);
  ++episode_.ticks;
  Judge();
}

Episode RunEpisode(const World& world, Pilot& pilot, Arbiter& arbiter, const Conditions& conditions, uint64_t seed,
                   const TickListener& listener) {
  Stepper stepper(world, pilot, arbiter, conditions, seed, listener);
  while (!stepper.over()) stepper.Step();
  return stepper.episode();
}

}  // namespace understudy::simulation
