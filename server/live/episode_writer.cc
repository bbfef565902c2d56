#include "live/episode_writer.h"

#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "live/robot_trial.h"
#include "wire/error.h"

namespace understudy::live {
namespace {

constexpr size_t kValuesInRecording = 2 << 20;
constexpr double kPeriodsInGap = 2.5;

}  // namespace

void EpisodeWriter::Add(const RecordedTick& tick) {
  if (trial_over_) return;
  if (waiting_) {
    const bool unbroken = AddWaiting(tick);
    const bool full = rows_->values() >= kValuesInRecording;
    if (!unbroken || full) rows_->EndEpisode(unbroken ? "continued" : "gap");
    if (full && trial_ != 0) return EndTrial("it lasted too long to be recorded");
    if (full) Store();
  }
  waiting_ = tick;
}

v1::EpisodeEnded EpisodeWriter::End(const RecordedTick& last, const std::string& outcome) {
  if (waiting_) {
    if (AddWaiting(last) && !last.state.empty()) {
      const size_t states = scene_.plant.states.size();
      const std::span sensed(last.state);
      rows_->Add({.time = last.head.time, .state = sensed.first(states), .readings = sensed.subspan(states)});
      ++unstored_;
    }
    rows_->EndEpisode(outcome);
    if (trial_ == 0) Store();
    waiting_.reset();
  }
  if (trial_ != 0) EndTrial(outcome);
  return std::exchange(ended_, {});
}

bool EpisodeWriter::AddWaiting(const RecordedTick& next) {
  const TickHead& head = waiting_->head;
  const double interval = next.head.time - head.time;
  const bool unbroken = next.head.sequence == head.sequence + 1 && !next.applied_before.empty() &&
                        (next.state.empty() || (interval > 0 && interval * scene_.rate <= kPeriodsInGap));
  if (!rows_) {
    rows_.emplace(scene_, std::vector<recording::Column>{{.name = "assist.fallback"},
                                                         {.name = "assist.fault"},
                                                         {.name = "assist.delay", .unit = "s"},
                                                         {.name = "assist.decision_time", .unit = "s"}});
  }
  const std::array<double, 4> further = {
      unbroken ? static_cast<double>(next.head.applied_source == v1::Applied::FALLBACK) : recording::kMissing,
      static_cast<double>(head.fault), head.delay, head.decision_seconds};
  const size_t states = scene_.plant.states.size();
  const std::span sensed(waiting_->state);
  rows_->Add({.time = head.time,
              .state = sensed.first(states),
              .applied = unbroken ? next.applied_before : std::span<const double>(),
              .asked = waiting_->asked,
              .obstacles = waiting_->obstacles,
              .reason = head.reason < 0 ? "superseded" : NameOf(static_cast<simulation::Reason>(head.reason)),
              .clearance = head.clearance,
              .certified = head.certified,
              .further = further,
              .readings = sensed.subspan(states)});
  ++unstored_;
  return unbroken;
}

void EpisodeWriter::Store() {
  const recording::Imported made = std::move(*rows_).Finish(name_.name(), "a robot's stream");
  rows_.reset();
  const absl::StatusOr<std::string> stored = archive_.StoreEpisode(owner_, name_, made);
  const int64_t rows = std::exchange(unstored_, 0);
  if (stored.ok()) ended_.add_recordings(*stored);
  if (!stored.ok() && ended_.dropped() == 0) *ended_.mutable_error() = wire::ToWire(stored.status());
  if (stored.ok() || IsWaiting(stored.status())) {
    ended_.set_rows(ended_.rows() + rows);
    name_.set_if_taken(v1::RecordingName::NUMBER);
  } else {
    spdlog::error("{} rows of the recording {} are lost: {}", rows, name_.name(), stored.status().ToString());
    ended_.set_dropped(ended_.dropped() + rows);
  }
}

// Once the trial is over, another outcome is refused as any for an attempt that is not open.
void EpisodeWriter::EndTrial(const std::string& outcome) {
  std::optional<recording::Imported> made;
  if (rows_) made = std::move(*rows_).Finish("trial", "a robot's stream");
  rows_.reset();
  waiting_.reset();
  trial_over_ = true;
  const absl::Status status = EndRobotTrial(archive_, trial_, outcome, std::move(made));
  ended_.set_rows(std::exchange(unstored_, 0));
  if (!status.ok()) *ended_.mutable_error() = wire::ToWire(status);
}

}  // namespace understudy::live
