#include "wire/report_study.h"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/yaml_file.h"
#include "study/study_report.h"
#include "study/tables.h"
#include "wire/stored.h"

namespace understudy::wire {
namespace {

bool WasFinished(const v1::Trial& trial) { return trial.outcome() != "flying" && trial.outcome() != "interrupted"; }

study::Results Gather(const v1::StudyResult& result) {
  std::vector<std::string> scenes;
  for (const v1::StudyResult::Scene& scene : result.scenes()) scenes.push_back(scene.name());
  study::Results results({result.conditions().begin(), result.conditions().end()}, scenes);
  for (const v1::Trial& trial : result.trials()) {
    if (trial.practice()) continue;
    if (trial.outcome() == "interrupted") results.AddInterruption(trial.condition(), trial.scene());
    if (!WasFinished(trial)) continue;
    results.Add({.participant = trial.participant(),
                 .condition = trial.condition(),
                 .scene = trial.scene(),
                 .success = trial.outcome() == "success",
                 .seconds = trial.seconds(),
                 .intervention = trial.intervention(),
                 .clearance = trial.clearance()});
  }
  for (const v1::StudyResult::Answer& answer : result.answers()) {
    if (answer.block() == 0 || !answer.has_number()) continue;
    results.AddRating(answer.questionnaire() + "." + answer.question(), answer.participant(), answer.condition(),
                      answer.number());
  }
  return results;
}

std::vector<study::Drawn> PathsOf(const v1::StudyResult& result) {
  std::vector<study::Drawn> all;
  for (const std::string& condition : result.conditions()) {
    for (const v1::StudyResult::Scene& scene : result.scenes()) {
      report::DrawnEpisodes episodes{.dimensions = scene.dimensions(), .margin = scene.margin()};
      for (int axis = 0; axis < scene.dimensions(); ++axis) episodes.columns.push_back({std::string(1, "xyz"[axis])});
      for (const v1::StudyResult::Path& path : result.paths()) {
        if (path.scene() != scene.name() || path.condition() != condition) continue;
        episodes.paths.push_back(
            {path.outcome(), Stored(path.rows()), episodes.paths.empty() ? Stored(path.obstacles()) : Matrix()});
      }
      if (!episodes.paths.empty()) all.push_back({scene.name() + ", " + condition, std::move(episodes)});
    }
  }
  return all;
}

class StudyReporter final : public Reporter {
 public:
  explicit StudyReporter(const Wanted& wanted)
      : figures_(wanted.figures), recording_(wanted.recording_csv != nullptr) {}

  void Add(const v1::JobResult& piece) override { result_.MergeFrom(piece.study()); }

  absl::StatusOr<report::Report> Finish() override {
    if (recording_) return BadInput({}, "a study is no single recording; 'studies export' saves its tables");
    const study::Results results = Gather(result_);
    const study::Setting setting{
        {result_.simulated_pilots().begin(), result_.simulated_pilots().end()}, result_.orders(), result_.time_scale()};
    report::Report report{study::Judge(results, setting), study::Tabulate(results)};
    if (figures_) report.figures = study::Draw(results, setting, PathsOf(result_));
    if (!result_.recordings().empty()) {
      report.verdict.summary.push_back(fmt::format("Recorded as {}.", fmt::join(result_.recordings(), ", ")));
    }
    return report;
  }

 private:
  bool figures_;
  bool recording_;
  v1::StudyResult result_;
};

double Cell(int number) { return number; }
double BlockCell(int block) { return block == 0 ? NAN : Cell(block); }

report::Table TidyTrials(const v1::StudyResult& result) {
  report::Table table = study::TidyHeadings({"participant", "trial", "attempt", "practice", "block", "condition",
                                             "scene", "repetition", "outcome", "interruption", "success", "seconds",
                                             "intervention", "clearance", "recording", "start_time"});
  std::vector<const v1::Trial*> trials(result.trials().pointer_begin(), result.trials().pointer_end());
  std::ranges::sort(trials, {}, [](const v1::Trial* trial) {
    return std::tuple(std::string_view(trial->participant()), trial->number(), trial->attempt());
  });
  for (const v1::Trial* trial : trials) {
    const auto measure = [&](double value) { return WasFinished(*trial) && std::isfinite(value) ? value : NAN; };
    const absl::Time start = absl::FromUnixSeconds(trial->start_time().seconds());
    table.rows.push_back(
        {trial->participant(), Cell(trial->number()), Cell(trial->attempt()), trial->practice() ? "TRUE" : "FALSE",
         BlockCell(trial->block()), trial->condition(), trial->scene(), Cell(trial->repetition()), trial->outcome(),
         trial->interruption(), measure(trial->outcome() == "success" ? 1 : 0), measure(trial->seconds()),
         measure(trial->intervention()), measure(trial->clearance()), trial->recording(),
         trial->has_start_time() ? absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", start, absl::UTCTimeZone()) : ""});
  }
  return table;
}

report::Table TidyAnswers(const v1::StudyResult& result) {
  report::Table table =
      study::TidyHeadings({"participant", "questionnaire", "block", "condition", "question", "number", "text"});
  for (const v1::StudyResult::Answer& answer : result.answers()) {
    table.rows.push_back({answer.participant(), answer.questionnaire(), BlockCell(answer.block()), answer.condition(),
                          answer.question(), answer.has_number() ? answer.number() : NAN, answer.text()});
  }
  return table;
}

}  // namespace

std::unique_ptr<Reporter> MakeStudyReporter(const Reporter::Wanted& wanted) {
  return std::make_unique<StudyReporter>(wanted);
}

absl::StatusOr<report::Table> TidyTable(const v1::StudyResult& result, const std::string& name) {
  if (name == "trials") return TidyTrials(result);
  if (name == "answers") return TidyAnswers(result);
  if (name == "summary") return study::TidySummary(Gather(result));
  if (name == "tests") return study::TidyTests(Gather(result));
  const std::vector<std::string> names = {"trials", "answers", "summary", "tests"};
  return BadInput({.key = "table"}, fmt::format("unknown value '{}'{}", name, model::Alternatives(name, names)));
}

}  // namespace understudy::wire
