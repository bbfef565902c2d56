#include "cloning/supervision.h"

#include <algorithm>
#include <utility>

namespace understudy::cloning {
namespace {

constexpr int kLeastExam = 100;  // Episodes.
constexpr int kLongestExam = 1000;
constexpr int64_t kMostExamTicks = 1'000'000;
constexpr int kHardEpisodes = 20;
constexpr double kCloseCall = 0.25;  // Margins.
constexpr double kCrashInTimeouts = 4;

constexpr int kValidationStride = 5;  // Episodes.
constexpr int kAcceptedStride = 4;    // Ticks.
constexpr double kCorrectionWeight = 2;

// An episode under the filter, tick by tick.
class Log {
 public:
  void Add(const simulation::Tick& tick, const simulation::Decision& decision) {
    episode_.times.push_back(tick.time);
    episode_.obstacles.insert(episode_.obstacles.end(), tick.obstacles.begin(), tick.obstacles.end());
    episode_.first_obstacles.push_back(episode_.obstacles.size());
    states_.insert(states_.end(), tick.state.begin(), tick.state.end());
    controls_.insert(controls_.end(), decision.control.begin(), decision.control.end());
    if (decision.authority != simulation::Authority::kHuman) corrected_.push_back(ticks() - 1);
  }

  int ticks() const { return static_cast<int>(episode_.ticks()); }

  // 0 for a tick that was corrected itself.
  double TicksToCorrection(int tick) const {
    const auto next = std::ranges::lower_bound(corrected_, tick);
    return next == corrected_.end() ? model::kUnlimited : *next - tick;
  }

  const Demonstration& Finish() {
    episode_.states = Matrix::Map(states_.data(), ticks(), std::ssize(states_) / ticks());
    episode_.controls = Matrix::Map(controls_.data(), ticks(), std::ssize(controls_) / ticks());
    return episode_;
  }

 private:
  Demonstration episode_;
  std::vector<double> states_;
  std::vector<double> controls_;
  std::vector<int> corrected_;
};

}  // namespace

Exam Examine(simulation::Pilot& pilot, Rehearsal& rehearsal, uint64_t seed, const std::function<bool()>& proceed) {
  const double close = kCloseCall * rehearsal.guard().world().scene().margin;
  const std::vector<uint64_t> seeds = Seeds(Purpose::kExam, seed, kLongestExam);
  std::vector<std::pair<double, uint64_t>> clearances;
  int close_calls = 0;
  int64_t ticks = 0;
  const auto on_end = [&](const simulation::Episode& episode, bool succeeded) {
    clearances.emplace_back(succeeded ? episode.least_clearance : std::min(episode.least_clearance, close),
                            seeds[clearances.size()]);
    close_calls += clearances.back().first <= close ? 1 : 0;
    ticks += episode.ticks;
    return proceed() && (clearances.size() < kLeastExam || (close_calls < kHardEpisodes && ticks < kMostExamTicks));
  };
  Exam exam{.score = rehearsal.Fly(pilot, {.seeds = seeds, .on_end = on_end})};
  exam.passed = close_calls == 0;
  std::ranges::sort(clearances);
  for (size_t i = 0; i < std::min<size_t>(kHardEpisodes, clearances.size()); ++i) {
    exam.lesson.insert(exam.lesson.end(), {clearances[i].second, seeds[seeds.size() - 1 - i]});
  }
  return exam;
}

double Risk(const Score& score) { return score.timeout + (kCrashInTimeouts * score.crash) + (1.0 / score.episodes); }

// The filter corrects at the last moment, so what it accepted just before is what led there, and is not taught.
Teacher::Lesson Teacher::Teach(simulation::Pilot& pilot, std::vector<uint64_t> seeds) {
  const double lead = rehearsal_.guard().time_scale * rehearsal_.guard().world().scene().rate;
  Lesson lesson{{recovery_.NoSamples(), recovery_.NoSamples()}};
  Log log;
  int taught = 0;
  const auto on_tick = [&](const simulation::Tick& tick, const simulation::Decision* decision,
                           std::span<const double>) {
    if (decision != nullptr) log.Add(tick, *decision);
  };
  const auto on_end = [&](const simulation::Episode&, bool succeeded) {
    Log flown = std::exchange(log, {});
    if (!succeeded || flown.ticks() == 0) return true;
    const auto part = taught++ % kValidationStride == 1 ? &SplitSamples::validation : &SplitSamples::training;
    recovery_.Add(flown.Finish(), [&](int tick) -> Recovery::Use {
      const double ahead = flown.TicksToCorrection(tick);
      if (ahead == 0) return {&(corrections_.*part), kCorrectionWeight, 1};
      if (ahead > lead && tick % kAcceptedStride == 0) return {&(lesson.samples.*part), 1, 1};
      return {};
    });
    return true;
  };
  lesson.changed =
      rehearsal_.Fly(pilot, {.seeds = std::move(seeds), .assisted = true, .on_tick = on_tick, .on_end = on_end})
          .changed;
  if (taught == 0) return lesson;
  lesson.samples.training.Add(corrections_.training);
  lesson.samples.validation.Add(corrections_.validation);
  return lesson;
}

}  // namespace understudy::cloning
