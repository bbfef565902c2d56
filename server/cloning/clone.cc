#include "cloning/clone.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "cloning/supervision.h"

namespace understudy::cloning {
namespace {

constexpr int kMostLayers = 4;
constexpr int kWidestLayer = 256;
constexpr int kMostObstacles = 16;
constexpr int kMostObstaclesByDefault = 4;

// A narrow spread may leave an error uncorrected, and a wide one may blur the way on, so that the policy stalls.
constexpr std::array<Recovery::Spread, 5> kSpreads = {{{0.6, 0.3}, {1.2, 0.5}, {0.3, 0.3}, {1.8, 0.5}, {0.9, 0.5}}};
constexpr double kNearWeight = 2;
constexpr double kSteadyLoss = 0.05;
constexpr int kChoosingEpisodes = 50;
constexpr TrainingOptions kRoundTraining{.epochs = 10, .patience = 3, .rate = 2e-3};

absl::Status CheckRange(const std::string& option, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return BadInput({.key = option}, fmt::format("must be from {} to {}, not {}", low, high, value));
}

// The reach is the root of the mean square distance to each tick's nearest obstacle.
Senses SensesFor(std::span<const Demonstration> episodes, const Options& options, const simulation::World& world) {
  Senses senses{.dimensions = world.scene().dimensions};
  for (const simulation::GridAxis& axis : world.family().axes) {
    if (axis.periodic) senses.angles.push_back(axis.state);
  }
  for (int i = 0; i < world.scene().plant.states.size(); ++i) {
    if (world.scene().plant.states[i].periodic && std::ranges::count(senses.angles, i) == 0) senses.angles.push_back(i);
  }
  simulation::Gauge gauge(world);
  size_t most = 0;
  double squares = 0;
  double count = 0;
  for (const Demonstration& episode : episodes) {
    for (size_t k = 0; k < episode.ticks(); ++k) {
      const simulation::Tick tick = episode.At(k);
      gauge.Clearance(tick.time, tick.state, {});
      double least = model::kUnlimited;
      for (const simulation::Obstacle& obstacle : tick.obstacles) {
        least = std::min(least, (Eigen::Vector3d(obstacle.at.data()) - gauge.Centre(0)).squaredNorm());
      }
      if (!std::isfinite(least)) continue;
      most = std::max(most, tick.obstacles.size());
      squares += least;
      ++count;
    }
  }
  senses.obstacles = options.obstacles.value_or(std::min<int>(most, kMostObstaclesByDefault));
  if (squares > 0) senses.reach = std::sqrt(squares / count);
  return senses;
}

class Learner {
 public:
  Learner(const Senses& senses, const Options& options, Rehearsal& rehearsal, const Observer& observer,
          const LossListener& listener)
      : options_(options), rehearsal_(rehearsal), observer_(observer), listener_(listener), policy_{senses} {}

  absl::StatusOr<Clone> Run(std::span<const Demonstration> episodes) {
    const Recovery::Spread spread = ImitateWell(episodes);
    if (!std::isfinite(clone_.rounds[0].losses.validation)) {
      return BadInput({.key = "recordings"}, "some of their numbers are too large to train on");
    }
    if (options_.supervised) Supervise(spread);
    if (cancelled_) return absl::CancelledError("the training was cancelled");
    return std::move(clone_);
  }

 private:
  int rounds() const { return static_cast<int>(clone_.rounds.size()); }

  bool Proceed(double share_of_round, std::string_view stage) {
    const Progress progress{rounds() + share_of_round, options_.supervised ? options_.rounds + 1.0 : 1, stage};
    cancelled_ = cancelled_ || (observer_ && !observer_(progress));
    return !cancelled_;
  }

  // Each attempt holds out other episodes.
  Round Imitate(std::span<const Demonstration> episodes, std::optional<Recovery::Spread> spread) {
    const uint64_t seed = simulation::NormalStream({options_.seed, static_cast<uint64_t>(clone_.attempts++), 0}).Bits();
    std::vector<size_t> order(episodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) { return simulation::NormalStream({seed, i}).Bits(); });
    clone_.validation_episodes = std::max(1, static_cast<int>(options_.hold_out * static_cast<double>(order.size())));
    Recovery recovery(rehearsal_.guard(), policy_.senses, spread.value_or(Recovery::Spread()), seed);
    SplitSamples samples{recovery.NoSamples(), recovery.NoSamples()};
    for (int place = 0; place < order.size(); ++place) {
      const Recovery::Use use{.samples = place < clone_.validation_episodes ? &samples.validation : &samples.training,
                              .near = spread ? kNearWeight : 0};
      recovery.Add(episodes[order[place]], [&](int) { return use; });
    }
    policy_.network = NewNetwork(samples.training, options_.hidden, seed);
    return Fit(samples, {.epochs = options_.epochs, .seed = seed});
  }

  // A low loss does not show that a policy reaches the goal, so it tries one way after another until a clone flies
  // without fail. The way back blurs what the pilot did, so a steady pilot is first copied without it.
  Recovery::Spread ImitateWell(std::span<const Demonstration> episodes) {
    Round kept = Imitate(episodes, std::nullopt);
    clone_.policy = policy_;
    Recovery::Spread kept_spread = kSpreads[0];
    const bool steady = kept.losses.validation < kSteadyLoss;
    double least = options_.plain ? 0 : steady ? Failures(model::kUnlimited) : model::kUnlimited;
    for (const Recovery::Spread& spread : kSpreads) {
      if (least == 0 || cancelled_) break;
      const Round round = Imitate(episodes, spread);
      const double failures = Failures(least);
      if (failures >= least) continue;
      least = failures;
      kept = round;
      kept_spread = spread;
      clone_.policy = policy_;
    }
    policy_ = clone_.policy;
    clone_.rounds.push_back(kept);
    return kept_spread;
  }

  // Of the latest policy under the filter. It stops counting at `enough`.
  double Failures(double enough) {
    PolicyPilot pilot(policy_, rehearsal_.guard().world());
    double failures = 0;
    const auto on_end = [&](const simulation::Episode&, bool succeeded) {
      failures += succeeded ? 0 : 1;
      return failures < enough && Proceed(1, "choosing");
    };
    const std::vector<uint64_t> seeds = Seeds(Purpose::kChoice, options_.seed, kChoosingEpisodes);
    rehearsal_.Fly(pilot, {.seeds = seeds, .assisted = true, .on_end = on_end});
    return failures;
  }

  Round Fit(const SplitSamples& samples, const TrainingOptions& options) {
    double epoch = 0;
    const auto listen = [&](const Losses& latest) {
      if (listener_) listener_(rounds(), latest);
      return Proceed(++epoch / options.epochs, "training");
    };
    return {samples.training.size(), Train(policy_.network, samples.training, samples.validation, options, listen)};
  }

  void Supervise(Recovery::Spread spread) {
    Recovery recovery(rehearsal_.guard(), policy_.senses, spread, options_.seed);
    Teacher teacher(rehearsal_, recovery);
    const auto proceed = [&] { return Proceed(0, "supervising"); };
    while (proceed()) {
      PolicyPilot pilot(policy_, rehearsal_.guard().world());
      const uint64_t seed = simulation::NormalStream({options_.seed, clone_.rounds.size()}).Bits();
      Exam exam = Examine(pilot, rehearsal_, seed, proceed);
      clone_.rounds.back().alone = exam.score;
      if (Risk(exam.score) <= Risk(clone_.rounds[clone_.kept_round].alone)) {
        clone_.kept_round = rounds() - 1;
        clone_.policy = policy_;
      }
      if (exam.passed || rounds() > options_.rounds || cancelled_) return;
      const Teacher::Lesson lesson = teacher.Teach(pilot, std::move(exam.lesson));
      clone_.rounds.back().changed = lesson.changed;
      if (lesson.samples.training.size() == 0 || lesson.samples.validation.size() == 0) return;
      TrainingOptions training = kRoundTraining;
      training.seed = seed;
      clone_.rounds.push_back(Fit(lesson.samples, training));
    }
  }

  const Options& options_;
  Rehearsal& rehearsal_;
  const Observer& observer_;
  const LossListener& listener_;
  Policy policy_;  // The latest.
  Clone clone_;
  bool cancelled_ = false;
};

}  // namespace

absl::Status Validate(const Options& options, const model::Scene& scene) {
  absl::Status status = CheckRange("--hold-out", options.hold_out, 0.01, 0.5);
  status.Update(CheckRange("--epochs", options.epochs, 1, 1000));
  status.Update(CheckRange("--rounds", options.rounds, 1, 100));
  status.Update(CheckRange("--episodes", options.episodes, 0, 10'000));
  status.Update(CheckRange("--obstacles", options.obstacles.value_or(0), 0, scene.body.empty() ? 0 : kMostObstacles));
  for (const int width : options.hidden) status.Update(CheckRange("--hidden", width, 1, kWidestLayer));
  if (options.hidden.size() > kMostLayers) {
    status.Update(BadInput({.key = "--hidden"}, fmt::format("give at most {} layers", kMostLayers)));
  }
  return status;
}

absl::StatusOr<Clone> Learn(std::span<const Demonstration> episodes, const Options& options, Rehearsal& rehearsal,
                            const Observer& observer, const LossListener& listener) {
  return Learner(SensesFor(episodes, options, rehearsal.guard().world()), options, rehearsal, observer, listener)
      .Run(episodes);
}

}  // namespace understudy::cloning
