#include "wire/report_koopman.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "report/recording_report.h"
#include "understudy/v1/koopman.pb.h"
#include "wire/common.h"
#include "wire/recording.h"

namespace understudy::wire {
namespace {

constexpr double kPoorForecast = 0.5;  // Of how far the state moved.

report::Figure ForecastFigure(const v1::KoopmanResult& result) {
  report::Figure figure{"predictions",
                        fmt::format("A {} trial, and its simulation, which starts again from it every {:.3g} s.",
                                    result.held_out() ? "held-out" : "fitted", result.horizon())};
  const std::vector<double> times(result.times().values().begin(), result.times().values().end());
  for (int i = 0; i < result.states_size(); ++i) {
    const auto column = [&](const v1::Matrix& matrix) {
      std::vector<double> values;
      for (int k = i; k < matrix.values_size(); k += result.states_size()) values.push_back(matrix.values(k));
      return values;
    };
    const v1::KoopmanResult::State& state = result.states(i);
    figure.panels.push_back({.title = state.name(),
                             .x = {"time", "s"},
                             .y = {state.name(), state.unit()},
                             .series = {{.label = "recorded", .x = times, .y = column(result.measured())},
                                        {.label = "simulated",
                                         .style = report::Series::Style::kDashed,
                                         .colour = 1,
                                         .outlier = !(state.error() < 2 * state.change()),
                                         .x = times,
                                         .y = column(result.simulated())}}});
  }
  return figure;
}

report::Verdict KoopmanVerdict(const v1::JobResult& whole) {
  const v1::KoopmanResult& result = whole.koopman();
  report::Verdict verdict{.summary = report::DescribeRecording(FromWire(result.recordings()))};
  verdict.summary.push_back(fmt::format("The terms were chosen among {}, from {} steps less {} outliers.",
                                        result.candidates(), result.steps(), result.outliers()));
  verdict.summary.emplace_back(result.held_out()
                                   ? "The errors are those of a second fit, on data that it never saw."
                                   : "Nothing was held out, so the errors are on the data that were fitted.");
  if (whole.has_saved()) {
    verdict.summary.push_back(
        fmt::format("Saved as revision {} of {}.", whole.saved().saved_revision(), whole.saved().saved_plant()));
  } else {
    verdict.failures.emplace_back(
        "The model's predictions blow up, so it was not saved. Record more, or more varied, movement, or extend "
        "--basis.");
  }
  std::vector<std::string> poor;
  for (const v1::KoopmanResult::State& state : result.states()) {
    if (state.error() > kPoorForecast * state.change()) poor.push_back(state.name());
  }
  if (!poor.empty()) {
    verdict.warnings.push_back(
        fmt::format("The error in {} is over half of how far it moves. Record more, or more varied, movement; add any "
                    "missing state; or extend --basis.",
                    fmt::join(poor, ", ")));
  }
  if (!result.idle_controls().empty()) {
    verdict.warnings.push_back(
        fmt::format("The recordings show no effect of {}. Vary each control, and not only as a function of the state.",
                    fmt::join(result.idle_controls(), ", ")));
  }
  return verdict;
}

class KoopmanReporter final : public Reporter {
 public:
  explicit KoopmanReporter(bool recording_wanted) : recording_wanted_(recording_wanted) {}

  void Add(const v1::JobResult& piece) override { whole_.MergeFrom(piece); }

  absl::StatusOr<report::Report> Finish() override {
    if (recording_wanted_) return BadInput({}, "a koopman job has no trajectories to save as a recording");
    const v1::KoopmanResult& result = whole_.koopman();
    report::Table errors{"errors",
                         fmt::format("Root mean squares after {:.3g} s of prediction", result.horizon()),
                         {{"state"}, {"error", "", 3}, {"moved by", "", 3}, {"noise in 1 s", "", 3}}};
    report::Table equations{"equations", "Equations", {{"state"}, {"time derivative"}}};
    for (const v1::KoopmanResult::State& state : result.states()) {
      errors.rows.push_back(
          {report::WithUnit(state.name(), state.unit()), state.error(), state.change(), state.noise()});
      equations.rows.push_back({state.name(), state.equation()});
    }
    return report::Report{KoopmanVerdict(whole_), {errors, equations}, {ForecastFigure(result)}};
  }

 private:
  bool recording_wanted_;
  v1::JobResult whole_;
};

}  // namespace

std::unique_ptr<Reporter> MakeKoopmanReporter(const Reporter::Wanted& wanted) {
  return std::make_unique<KoopmanReporter>(wanted.recording_csv != nullptr);
}

}  // namespace understudy::wire
