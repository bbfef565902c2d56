#include "study/tables.h"

#include <utility>

namespace understudy::study {
namespace {

report::Cell Count(int count) { return static_cast<double>(count); }

report::Table Summary(const Results& results) {
  report::Table table{"summary",
                      "Means over participants",
                      {{"scene"},
                       {"condition"},
                       {"participants"},
                       {"trials"},
                       {"interrupted"},
                       {"success", "%", 3},
                       {"time to goal", "s", 3},
                       {"intervention", "%", 3},
                       {"least clearance", "", 3}}};
  const std::vector<Measure>& measures = results.measures();
  for (const int scene : measures[Results::kSuccess].Scopes()) {
    for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
      const auto of = [&](Results::Index measure) { return measures[measure].Summarise(condition, scene); };
      const Results::Counts counts = results.Count(condition, scene);
      table.rows.push_back({results.SceneName(scene), results.conditions()[condition],
                            Count(of(Results::kSuccess).count), Count(counts.trials), Count(counts.interruptions),
                            100 * of(Results::kSuccess).mean, of(Results::kTime).mean,
                            100 * of(Results::kIntervention).mean, of(Results::kClearance).mean});
    }
  }
  return table;
}

report::Table Tests(const Results& results, std::string name, std::string title, size_t begin, size_t end) {
  report::Table table{std::move(name),
                      std::move(title),
                      {{"measure"},
                       {"scene"},
                       {"comparison"},
                       {"pairs"},
                       {"difference", "", 3},
                       {"95% from", "", 3},
                       {"to", "", 3},
                       {"r", "", 2},
                       {"p", "", 2},
                       {"Holm's p", "", 2}}};
  for (size_t index = begin; index < end; ++index) {
    const Measure& measure = results.measures()[index];
    const bool share = index == Results::kSuccess || index == Results::kIntervention;
    const double scale = share ? 100 : 1;
    const std::string unit = share ? "%" : index == Results::kTime ? "s" : "";
    for (const Comparison& each : measure.Compare()) {
      table.rows.push_back({report::WithUnit(measure.name(), unit), results.SceneName(each.scene),
                            results.conditions()[each.second] + " less " + results.conditions()[each.first],
                            Count(each.difference.count), scale * each.difference.mean, scale * each.difference.low,
                            scale * each.difference.high, each.test.rank_biserial, each.test.p, each.adjusted_p});
    }
  }
  return table;
}

report::Table Ratings(const Results& results) {
  report::Table table{
      "ratings",
      "Ratings after each condition",
      {{"question"}, {"condition"}, {"participants"}, {"mean", "", 3}, {"95% from", "", 3}, {"to", "", 3}}};
  for (const Measure& measure : std::span(results.measures()).subspan(Results::kFirstRating)) {
    for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
      const Estimate rating = measure.Summarise(condition, kAllScenes);
      table.rows.push_back(
          {measure.name(), results.conditions()[condition], Count(rating.count), rating.mean, rating.low, rating.high});
    }
  }
  return table;
}

}  // namespace

std::vector<report::Table> Tabulate(const Results& results) {
  std::vector<report::Table> tables = {
      Summary(results), Tests(results, "tests", "Wilcoxon signed-rank tests of success", 0, 1), Ratings(results),
      Tests(results, "other_tests", "The same tests of the other measures", 1, results.measures().size())};
  std::erase_if(tables, [](const report::Table& table) { return table.rows.empty(); });
  return tables;
}

report::Table TidyHeadings(std::initializer_list<const char*> names) {
  report::Table table;
  for (const char* name : names) table.headings.push_back({name});
  return table;
}

report::Table TidySummary(const Results& results) {
  report::Table table = TidyHeadings({"measure", "scene", "condition", "participants", "mean", "sd", "low", "high"});
  for (const Measure& measure : results.measures()) {
    for (const int scene : measure.Scopes()) {
      for (int condition = 0; condition < std::ssize(results.conditions()); ++condition) {
        const Estimate estimate = measure.Summarise(condition, scene);
        table.rows.push_back({measure.name(), results.SceneName(scene), results.conditions()[condition],
                              Count(estimate.count), estimate.mean, estimate.deviation, estimate.low, estimate.high});
      }
    }
  }
  return table;
}

report::Table TidyTests(const Results& results) {
  report::Table table = TidyHeadings({"measure", "scene", "first", "second", "pairs", "zeros", "difference", "low",
                                      "high", "dz", "rank_biserial", "statistic", "method", "p", "p_holm", "p_normal"});
  for (const Measure& measure : results.measures()) {
    for (const Comparison& each : measure.Compare()) {
      const auto& [pairs, mean, deviation, low, high] = each.difference;
      table.rows.push_back({measure.name(), results.SceneName(each.scene), results.conditions()[each.first],
                            results.conditions()[each.second], Count(pairs), Count(pairs - each.test.ranked), mean, low,
                            high, each.effect(), each.test.rank_biserial, each.test.statistic,
                            each.test.exact() ? "exact" : "normal", each.test.p, each.adjusted_p, each.test.normal_p});
    }
  }
  return table;
}

}  // namespace understudy::study
