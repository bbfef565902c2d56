#include "wire/report_trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/error.h"
#include "report/episodes_figure.h"
#include "wire/report_recording.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

using Episode = v1::TrialsResult::Episode;

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::map<std::string, double> Totals(const v1::TrialsResult& result) {
  std::map<std::string, double> totals = {{"success", 0}, {"crash", 0}, {"timeout", 0}};
  double ticks = 0;
  double least = std::numeric_limits<double>::infinity();
  for (const Episode& episode : result.episodes()) {
    ++totals[episode.outcome()];
    totals["changed"] += episode.changed_ticks();
    totals["uncertified"] += episode.uncertified_ticks();
    totals["decision_seconds"] += episode.decision_seconds();
    ticks += episode.ticks();
    least = std::min(least, episode.least_clearance());
  }
  for (const char* name : {"success", "crash", "timeout"}) totals[name] /= result.episodes_size();
  for (const char* name : {"changed", "uncertified", "decision_seconds"}) totals[name] = Share(totals[name], ticks);
  totals["least_clearance"] = least;
  return totals;
}

report::Verdict Judge(const v1::TrialsResult& result) {
  report::Verdict verdict{.values = Totals(result)};
  const v1::TrialsOptions& options = result.options();
  const auto count = [&](const char* name) { return std::llround(verdict.values[name] * result.episodes_size()); };
  const auto percent = [&](const char* name) { return fmt::format("{:.3g}%", 100 * verdict.values[name]); };
  const bool filtered = result.has_registration();
  verdict.summary = {
      fmt::format("Pilot {}, assistance {}, a delay of {:g} s, parameters off by up to {:g}%, seed {}.",
                  options.pilot(), options.assist(), options.delay(), 100 * options.model_error(), options.seed()),
      fmt::format("Of {} episodes, {} succeeded ({}), {} crashed ({}) and {} lasted to the time limit ({}).",
                  result.episodes_size(), count("success"), percent("success"), count("crash"), percent("crash"),
                  count("timeout"), percent("timeout")),
      fmt::format("{} of the ticks were changed{}. A decision took {:.3g} microseconds on average.", percent("changed"),
                  filtered ? fmt::format(", and {} uncertified", percent("uncertified")) : "",
                  1e6 * verdict.values["decision_seconds"]),
      fmt::format("The least clearance was {:.3g}; the scene's margin is {:g}.", verdict.values["least_clearance"],
                  result.margin())};
  verdict.warnings.assign(result.registration().warnings().begin(), result.registration().warnings().end());
  if (filtered && count("crash") > 0) {
    verdict.warnings.emplace_back(
        "the filter did not prevent every crash; raise the scene's 'margin', and see that its 'delay' and "
        "'model_error' cover these conditions");
  }
  return verdict;
}

report::Table EpisodesTable(const v1::TrialsResult& result) {
  report::Table table{"episodes",
                      "Each episode",
                      {{"episode"},
                       {"outcome"},
                       {"duration", "s", 4},
                       {"changed", "%", 3},
                       {"uncertified", "%", 3},
                       {"least clearance", "", 3}}};
  for (const Episode& episode : result.episodes()) {
    table.rows.push_back({static_cast<double>(table.rows.size()), episode.outcome(), episode.ticks() / result.rate(),
                          100 * Share(episode.changed_ticks(), episode.ticks()),
                          100 * Share(episode.uncertified_ticks(), episode.ticks()), episode.least_clearance()});
  }
  return table;
}

std::vector<report::Figure> Draw(const v1::TrialsResult& result) {
  report::DrawnEpisodes drawn{
      .dimensions = result.dimensions(), .margin = result.margin(), .total = result.episodes_size()};
  for (const v1::Column& column : result.path_columns()) drawn.columns.push_back({column.name(), column.unit()});
  for (const v1::TrialsResult::Path& path : result.paths()) {
    drawn.paths.push_back({result.episodes(path.episode()).outcome(), Stored(path.rows()), Stored(path.obstacles())});
  }
  return report::DrawEpisodes(drawn);
}

class TrialsReporter final : public Reporter {
 public:
  explicit TrialsReporter(Wanted wanted) : wanted_(std::move(wanted)) {}

  void Add(const v1::JobResult& piece) override { result_.MergeFrom(piece); }

  absl::StatusOr<report::Report> Finish() override {
    const v1::TrialsResult& trials = result_.trials();
    report::Report report{Judge(trials), {EpisodesTable(trials)}};
    if (wanted_.figures) report.figures = Draw(trials);
    if (result_.has_recording()) {
      report.verdict.summary.push_back(fmt::format("Recorded as {}.", result_.recording().name()));
    }
    if (!wanted_.recording_csv) return report;
    if (!result_.has_recording()) return BadInput({}, "these episodes were not recorded; run them with --record NAME");
    wanted_.figures = false;
    const absl::Status written = MakeRecordingReporter(result_.recording(), wanted_)->Finish().status();
    if (!written.ok()) return written;
    return report;
  }

 private:
  Wanted wanted_;
  v1::JobResult result_;
};

class RegistrationReporter final : public Reporter {
 public:
  explicit RegistrationReporter(v1::Registration found) : found_(std::move(found)) {}

  void Add(const v1::JobResult&) override {}

  absl::StatusOr<report::Report> Finish() override {
    const report::Table table{
        "rehearsal",
        "The rehearsal with a reckless pilot",
        {{"episodes"}, {"least clearance", "", 3}, {"uncertified", "%", 2}, {"time scale", "s", 3}},
        {{static_cast<double>(found_.episodes()), found_.least_clearance(), 100 * found_.uncertified(),
          found_.time_scale()}}};
    return report::Report{{.summary = {"The filter accepts the scene."},
                           .warnings = {found_.warnings().begin(), found_.warnings().end()}},
                          {table}};
  }

 private:
  v1::Registration found_;
};

}  // namespace

std::unique_ptr<Reporter> MakeRegistrationReporter(const v1::Registration& registration) {
  return std::make_unique<RegistrationReporter>(registration);
}

std::unique_ptr<Reporter> MakeTrialsReporter(Reporter::Wanted wanted) {
  return std::make_unique<TrialsReporter>(std::move(wanted));
}

}  // namespace understudy::wire
