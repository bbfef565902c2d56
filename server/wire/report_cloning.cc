#include "wire/report_cloning.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "report/episodes_figure.h"
#include "wire/cloning.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

using report::Series;

constexpr double kFairSuccess = 0.9;

report::Verdict JudgeClone(const v1::CloneResult& result, const v1::Policy& policy) {
  const v1::Policy::Score& assisted = policy.assisted();
  const v1::Policy::Score& alone = policy.alone();
  report::Verdict verdict{.warnings = {result.warnings().begin(), result.warnings().end()}};
  verdict.summary.push_back(fmt::format(
      "Learnt from {} ticks: {} episodes for training and {} for validation; {} left out.", result.samples(),
      result.training_episodes(), result.validation_episodes(), result.skipped_episodes()));
  if (result.attempts() > 1) {
    verdict.summary.push_back(fmt::format("{} clones were trained in turn, and the best was kept.", result.attempts()));
  }
  if (policy.options().supervised()) {
    verdict.summary.push_back(fmt::format("Supervision ended after round {}, and the policy of round {} was kept.",
                                          result.rounds_size() - 1, result.kept_round()));
  }
  verdict.summary.push_back(fmt::format("The loss was {:.3g} in training and {:.3g} in validation.",
                                        result.training_loss(), result.validation_loss()));
  verdict.summary.push_back(fmt::format("Stored as {}. Try it with: understudy trials {} --pilot {}", FullName(policy),
                                        policy.scene_revision() > 0 ? policy.scene() : "SCENE", policy.name()));
  if (assisted.episodes() == 0) return verdict;
  if (assisted.crash() > 0) {
    verdict.warnings.emplace_back("the filter did not prevent every crash; raise the scene's 'margin'");
  }
  if (assisted.success() < kFairSuccess) {
    verdict.warnings.push_back(
        fmt::format("even under the filter it succeeds in only {:.3g}% of episodes; record more "
                    "demonstrations, from the whole range of the scene's starts",
                    100 * assisted.success()));
  }
  if (alone.crash() > 0) {
    verdict.warnings.push_back(fmt::format("alone it crashed in {:.3g}% of episodes; keep it under the filter{}",
                                           100 * alone.crash(),
                                           policy.options().supervised() ? "" : ", or train it with --supervised"));
  }
  return verdict;
}

report::Table FlightsTable(const v1::CloneResult& result, const v1::Policy& policy) {
  report::Table table{
      "flights",
      result.has_goal() ? "The policy in simulation, on fresh seeds"
                        : "The policy in simulation, on fresh seeds; a success lasts to the time limit",
      {{"flown"}, {"episodes"}, {"success", "%", 3}, {"crash", "%", 3}, {"timeout", "%", 3}, {"changed", "%", 3}}};
  for (const auto& [name, score] : {std::pair("under the filter", policy.assisted()), {"alone", policy.alone()}}) {
    if (score.episodes() == 0) continue;
    table.rows.push_back({name, static_cast<double>(score.episodes()), 100 * score.success(), 100 * score.crash(),
                          100 * score.timeout(), 100 * score.changed()});
  }
  return table;
}

report::Table RoundsTable(const v1::CloneResult& result) {
  report::Table table{
      "rounds",
      "Each round of supervision",
      {{"round"}, {"samples"}, {"success alone", "%", 3}, {"crash alone", "%", 3}, {"corrected", "%", 2}}};
  for (const v1::CloneResult::Round& round : result.rounds()) {
    table.rows.push_back({static_cast<double>(table.rows.size()), static_cast<double>(round.samples()),
                          100 * round.alone().success(), 100 * round.alone().crash(), 100 * round.changed()});
  }
  return table;
}

report::Figure PathsFigure(const v1::CloneResult& result, int dimensions) {
  report::Figure figure{"paths",
                        "Some of the demonstrations, and the policy's first episodes with and without the filter. The "
                        "obstacles are those of each panel's first episode."};
  for (const auto& [flight, title] : {std::pair("demonstration", "Demonstrations"),
                                      {"assisted", "The policy under the filter"},
                                      {"alone", "The policy alone"}}) {
    report::DrawnEpisodes drawn{.dimensions = dimensions, .margin = result.margin()};
    for (const v1::Column& column : result.path_columns()) drawn.columns.push_back({column.name(), column.unit()});
    for (const v1::CloneResult::Path& path : result.paths()) {
      if (path.flight() != flight) continue;
      drawn.paths.push_back(
          {path.outcome(), Stored(path.rows()), drawn.paths.empty() ? Stored(path.obstacles()) : Matrix()});
    }
    if (drawn.paths.empty()) continue;
    figure.panels.push_back(report::DrawEpisodes(drawn).front().panels.front());
    figure.panels.back().title = title;
  }
  return figure;
}

report::Figure LossFigure(const v1::CloneResult& result) {
  const Matrix losses = Stored(result.losses());
  report::Panel panel{.x = {.label = "epoch", .whole = true}, .y = {.label = "loss", .logarithmic = true}};
  for (const auto& [column, label] : {std::pair(1, "training"), {2, "validation"}}) {
    Series line{.label = label, .colour = column - 1};
    for (int row = 0; row < losses.rows(); ++row) {
      line.x.push_back(row + 1);
      line.y.push_back(losses(row, column));
    }
    panel.series.push_back(report::Thinned(std::move(line)));
  }
  report::Figure figure{"loss", "The mean squared error, with each control in its standard deviations.", {panel}};
  if (result.attempts() > 1) figure.caption += fmt::format(" {} clones were trained in turn.", result.attempts());
  if (result.rounds_size() > 1) figure.caption += " Each round of supervision changes the samples.";
  return figure;
}

report::Figure RoundsFigure(const v1::CloneResult& result) {
  report::Panel panel{.x = {.label = "round", .whole = true}, .y = {"episodes alone", "%"}};
  panel.series = {{.label = "success", .colour = 2}, {.label = "crash", .colour = 1}};
  for (int round = 0; round < result.rounds_size(); ++round) {
    for (Series& series : panel.series) series.x.push_back(round);
    panel.series[0].y.push_back(100 * result.rounds(round).alone().success());
    panel.series[1].y.push_back(100 * result.rounds(round).alone().crash());
  }
  return {
      "rounds", "The policy alone after each round of supervision, on the episodes that choose among them.", {panel}};
}

class CloningReporter final : public Reporter {
 public:
  explicit CloningReporter(Wanted wanted) : wanted_(std::move(wanted)) {}

  void Add(const v1::JobResult& piece) override { result_.MergeFrom(piece); }

  absl::StatusOr<report::Report> Finish() override {
    if (wanted_.recording_csv) return BadInput({}, "cloning has no trajectories to save; record some with 'trials'");
    const v1::CloneResult& clone = result_.clone();
    const v1::Policy& policy = result_.policy();
    report::Report report{JudgeClone(clone, policy), {FlightsTable(clone, policy)}};
    if (wanted_.figures) report.figures = {PathsFigure(clone, policy.dimensions()), LossFigure(clone)};
    if (policy.options().supervised()) {
      report.tables.push_back(RoundsTable(clone));
      if (wanted_.figures) report.figures.push_back(RoundsFigure(clone));
    }
    return report;
  }

 private:
  Wanted wanted_;
  v1::JobResult result_;
};

}  // namespace

std::unique_ptr<Reporter> MakeCloningReporter(Reporter::Wanted wanted) {
  return std::make_unique<CloningReporter>(std::move(wanted));
}

}  // namespace understudy::wire
