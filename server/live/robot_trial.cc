#include "live/robot_trial.h"

#include <absl/strings/ascii.h>

#include <cmath>
#include <optional>

#include "simulation/recorder.h"
#include "wire/error.h"

namespace understudy::live {
namespace {

// Seconds without an answer, after which a client may hold the robot at rest whatever the participant does.
constexpr double kLongestStall = 0.5;

v1::OpenStream::Method MethodOfTrial(const v1::TrialsOptions& options) {
  if (options.assist() == "none") return v1::OpenStream::NONE;
  if (options.assist() == "filter") return v1::OpenStream::FILTER;
  return options.autonomy() == "ilqg" ? v1::OpenStream::MDA_ILQG : v1::OpenStream::MDA;
}

std::optional<simulation::Outcome> OutcomeCalled(const std::string& name) {
  using enum simulation::Outcome;
  for (const simulation::Outcome outcome : {kSuccess, kCrash, kTimeout}) {
    if (absl::AsciiStrToLower(name) == NameOf(outcome)) return outcome;
  }
  return std::nullopt;
}

// By the server's decisions, since on a slow link what is applied lags behind what is asked even when none is changed.
simulation::Episode MeasureTrial(const recording::Recording& recording, simulation::Outcome outcome) {
  simulation::Episode episode{.outcome = outcome};
  const recording::Column& reasons = *recording.Find("assist.reason");
  const recording::Column& clearances = *recording.Find("assist.clearance");
  for (size_t row = 0; row < recording.times.size(); ++row) {
    if (std::isnan(reasons.values[row])) continue;  // It is where the last step led.
    const std::string& reason = reasons.words.at(static_cast<size_t>(reasons.values[row]));
    if (reason == "superseded") continue;
    ++episode.ticks;
    episode.changed += reason == "unassisted" || reason == "safe" || reason == "agreed" ? 0 : 1;
    // A tick without a scan has none.
    episode.least_clearance = std::fmin(episode.least_clearance, clearances.values[row]);
  }
  return episode;
}

bool Stalled(const recording::Recording& recording) {
  const std::vector<double>& fallbacks = recording.Find("assist.fallback")->values;
  double answered = recording.times.front();
  for (size_t row = 0; row < fallbacks.size(); ++row) {
    if (recording.times[row] - answered > kLongestStall) return true;
    if (fallbacks[row] == 0 && row + 1 < fallbacks.size()) answered = recording.times[row + 1];
  }
  return false;
}

}  // namespace

absl::StatusOr<RobotTrial> BeginRobotTrial(Archive& archive, const v1::OpenStream& request, const std::string& robot) {
  if (request.has_scene() || request.method() != v1::OpenStream::FILTER || request.has_epsilon() || request.has_run() ||
      request.has_record() || request.has_policy()) {
    return BadInput({.key = "participant"}, "the study chooses a trial's scene and method, and records it");
  }
  const absl::StatusOr<store::BegunTrial> begun =
      archive.BeginTrial(absl::AsciiStrToUpper(request.participant()), robot);
  if (!begun.ok()) return begun.status();
  RobotTrial trial{.id = begun->id, .request = request};
  *trial.request.mutable_scene() = begun->scene;
  trial.request.set_method(MethodOfTrial(begun->options));
  if (begun->options.has_epsilon()) trial.request.set_epsilon(begun->options.epsilon());
  trial.shown.set_number(begun->shown.number());
  trial.shown.set_count(begun->shown.count());
  trial.shown.set_practice(begun->shown.practice());
  trial.shown.set_show_interventions(begun->shown.show_interventions());
  return trial;
}

absl::Status EndRobotTrial(Archive& archive, int64_t id, const std::string& outcome,
                           std::optional<recording::Imported> recorded) {
  const std::optional<simulation::Outcome> counted = OutcomeCalled(outcome);
  if (!counted) {
    return archive.InterruptTrial(id, outcome == "interrupted" ? "the robot's stream closed" : outcome,
                                  std::move(recorded));
  }
  if (recorded && !Stalled(recorded->recording)) {
    const simulation::Episode episode = MeasureTrial(recorded->recording, *counted);
    return archive.FinishTrial(id, episode, *std::move(recorded));
  }
  const std::string why = !recorded ? "the robot sent no usable tick" : "the link to the robot stalled";
  const absl::Status status = archive.InterruptTrial(id, why, std::move(recorded));
  return status.ok() || IsWaiting(status)
             ? wire::Failure(absl::StatusCode::kAborted, "TRIAL_VOID", why + ", so the trial must be run again")
             : status;
}

}  // namespace understudy::live
