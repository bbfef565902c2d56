#include "study/study_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace understudy::study {
namespace {

std::string Participants(const Results& results, const Setting& setting) {
  return report::Counted(results.participants().size(),
                         setting.simulated_pilots.empty() ? "participant" : "simulated participant");
}

void Warn(const Results& results, const Setting& setting, std::vector<std::string>& warnings) {
  int trials = 0;
  for (const auto& [participant, flown] : results.participants()) trials = std::max(trials, flown);
  const auto behind =
      std::ranges::count_if(results.participants(), [&](const auto& each) { return each.second < trials; });
  if (behind > 0) {
    warnings.push_back(
        fmt::format("{} of the participants have flown fewer trials than others; what they have flown counts", behind));
  }
  if (setting.simulated_pilots.empty() && results.participants().size() % setting.orders != 0) {
    warnings.push_back(
        fmt::format("the order of the conditions is balanced only over a multiple of {} participants", setting.orders));
  }
  for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
    const Results::Counts counts = results.Count(condition, kAllScenes);
    if (counts.interruptions > 1 && 10 * counts.interruptions > counts.trials) {
      warnings.push_back(fmt::format(
          "{} attempts under {} were interrupted and do not count; if they were going badly, its success is overstated",
          counts.interruptions, results.conditions()[condition]));
    }
  }
}

// A share is drawn in percent, and its interval ends where shares do.
report::Panel Bars(const Results& results, Results::Index index, report::Axis axis) {
  const Measure& measure = results.measures()[index];
  const bool share = axis.unit == "%";
  const auto shown = [&](double value) { return share ? 100 * std::clamp(value, 0.0, 1.0) : value; };
  report::Panel panel{.x = {.categories = results.scenes()}, .y = std::move(axis)};
  for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
    report::Series bars{
        .label = results.conditions()[condition], .mark = report::Series::Mark::kBars, .colour = condition};
    for (int scene = 0; scene < std::ssize(results.scenes()); ++scene) {
      const Estimate estimate = measure.Summarise(condition, scene);
      bars.x.push_back(scene);
      bars.y.push_back(shown(estimate.mean));
      bars.low.push_back(shown(estimate.low));
      bars.high.push_back(shown(estimate.high));
    }
    panel.series.push_back(std::move(bars));
  }
  return panel;
}

// A line for each of the first participants, which shows the pairs that the tests rank.
report::Panel Pairs(const Results& results) {
  constexpr size_t kMostLines = 100;
  constexpr int kGrey = 7;
  report::Panel panel{.title = "Each participant", .x = {.categories = results.conditions()}, .y = {"success", "%"}};
  std::map<std::string, report::Series> lines;
  std::vector<report::Series> points;
  for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
    points.push_back({.mark = report::Series::Mark::kPoints, .colour = condition});
    for (const auto& [participant, mean] : results.measures()[Results::kSuccess].Means(condition, kAllScenes)) {
      if (lines.size() == kMostLines && !lines.contains(participant)) continue;
      for (report::Series* series : {&lines[participant], &points.back()}) {
        series->x.push_back(condition);
        series->y.push_back(100 * mean);
      }
    }
  }
  for (auto& [participant, line] : lines) {
    line.style = report::Series::Style::kFaint;
    line.colour = kGrey;
    panel.series.push_back(std::move(line));
  }
  panel.series.insert(panel.series.end(), points.begin(), points.end());
  return panel;
}

}  // namespace

report::Verdict Judge(const Results& results, const Setting& setting) {
  report::Verdict verdict{.values = {{"participants", results.participants().size()}}};
  if (results.participants().empty()) {
    verdict.summary = {"Nobody has finished a trial yet, other than in practice."};
    return verdict;
  }
  const Measure& success = results.measures()[Results::kSuccess];
  const std::vector<std::string>& conditions = results.conditions();
  int trials = 0;
  std::vector<std::string> rates;
  for (int condition = 0; condition < std::ssize(conditions); ++condition) {
    trials += results.Count(condition, kAllScenes).trials;
    const Estimate rate = success.Summarise(condition, kAllScenes);
    if (rate.count == 0) continue;
    verdict.values["success." + conditions[condition]] = rate.mean;
    rates.push_back(fmt::format("{:.3g}% under {}", 100 * rate.mean, conditions[condition]));
  }
  verdict.summary.push_back(fmt::format("{} flew {} trials.", Participants(results, setting), trials));
  if (!setting.simulated_pilots.empty()) {
    verdict.summary.push_back(fmt::format("Their pilots were {}. They do not learn or tire, and answer no questions.",
                                          fmt::join(setting.simulated_pilots, ", ")));
    if (setting.time_scale != 1) verdict.warnings.emplace_back("simulated participants gain nothing from 'time_scale'");
  }
  if (!rates.empty()) verdict.summary.push_back(fmt::format("Success was {}.", fmt::join(rates, ", ")));
  for (const Comparison& each : success.Compare()) {
    if (each.scene != kAllScenes) continue;
    const std::string& first = conditions[each.first];
    const std::string& second = conditions[each.second];
    verdict.values[fmt::format("p.{}.{}", first, second)] = each.adjusted_p;
    verdict.summary.push_back(fmt::format(
        "From {} to {} it changed by {:+.3g} points, over {}: p = {:.2g} after Holm's correction.", first, second,
        100 * each.difference.mean, report::Counted(each.difference.count, "pair"), each.adjusted_p));
  }
  Warn(results, setting, verdict.warnings);
  return verdict;
}

std::vector<report::Figure> Draw(const Results& results, const Setting& setting, const std::vector<Drawn>& paths) {
  const std::string bars = fmt::format("Bars are means over {}, with 95% intervals.", Participants(results, setting));
  report::Panel success = Bars(results, Results::kSuccess, {"success", "%"});
  success.title = "Each scene";
  std::vector<report::Figure> figures = {
      {"success", "Successful trials under each condition. " + bars, {success, Pairs(results)}},
      {"measures",
       "The time of successful trials, the share of ticks on which the control was not the participant's input, and "
       "each trial's least clearance. " +
           bars,
       {Bars(results, Results::kTime, {"time to goal", "s"}),
        Bars(results, Results::kIntervention, {"intervention", "%"}),
        Bars(results, Results::kClearance, {"least clearance"})}}};
  if (paths.empty()) return figures;
  report::Figure& figure =
      figures.emplace_back("paths", fmt::format("Some {}trials of each scene under each condition. The obstacles are "
                                                "those of one trial, at a few times if they move.",
                                                setting.simulated_pilots.empty() ? "" : "simulated "));
  for (const Drawn& drawn : paths) {
    figure.panels.push_back(report::DrawEpisodes(drawn.episodes).front().panels.front());
    figure.panels.back().title = drawn.title;
  }
  return figures;
}

}  // namespace understudy::study
