#include "report/identification_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "identification/unseen.h"

namespace understudy::report {
namespace {

using identification::Ambiguity;
using identification::FittedParameter;
using identification::Identification;
using identification::Prediction;
using identification::Standing;

constexpr size_t kMostNamesListed = 8;
constexpr size_t kMostChannelsDrawn = 8;
constexpr double kPoorPrediction = 0.5;  // Of a channel's spread.
constexpr double kLooseFit = 0.25;       // A standard error, relative to its value.
constexpr double kNilShare = 0.01;       // Of the start. With less error than this, a value near zero is well known.

// Such as "a, b and c".
std::string NameList(std::vector<std::string> names) {
  if (names.size() > kMostNamesListed) {
    const size_t others = names.size() + 1 - kMostNamesListed;
    names.resize(kMostNamesListed);
    names.back() = fmt::format("{} others", others);
  }
  if (names.size() == 1) return names[0];
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

// Such as "trial 3". A job reads one recording, whose name would only crowd that out.
std::string TrialLabel(const Prediction& prediction) {
  const size_t trial = prediction.trial.rfind("trial ");
  return prediction.trial.substr(trial == std::string::npos ? 0 : trial);
}

Table FittedTable(const Identification& result) {
  constexpr std::array kRemarks = {"fitted", "at a bound", "held: not fitted", "rests on a held value"};
  Table table{
      "parameters", "Parameters", {{"parameter"}, {"value"}, {"standard error", "", 2}, {"start"}, {"standing"}}};
  for (const FittedParameter& parameter : result.parameters) {
    table.rows.push_back({parameter.name, parameter.value, parameter.standard_error, parameter.start,
                          kRemarks.at(static_cast<size_t>(parameter.standing))});
  }
  return table;
}

// For each channel, the greatest error of any prediction.
Vector WorstErrors(const Identification& result) {
  Vector worst = Vector::Constant(result.noise.size(), std::nan(""));
  for (const Prediction& prediction : result.predictions) {
    for (int c = 0; c < worst.size(); ++c) worst[c] = std::fmax(worst[c], prediction.errors[c]);
  }
  return worst;
}

Table SignalErrorsTable(const Identification& result, const Vector& worst) {
  Table table{"signals",
              "Root mean squares by signal",
              {{"signal"},
               {"spread", "", 3},
               {"error in the fit", "", 3},
               {result.held_out ? "worst held-out error" : "worst error of a whole trial", "", 3}}};
  for (int c = 0; c < worst.size(); ++c) {
    const identification::Channel& channel = result.channels[c];
    table.rows.push_back({WithUnit(channel.name, channel.unit), channel.spread, result.noise[c], worst[c]});
  }
  return table;
}

Table PredictionsTable(const Identification& result) {
  Table table{"predictions",
              result.held_out ? "RMS error on each held-out trial" : "RMS error on each fitted trial",
              {{"trial"}, {"simulated for", "s", 4}}};
  for (const identification::Channel& channel : result.channels)
    table.headings.push_back({channel.name, channel.unit, 3});
  for (const Prediction& prediction : result.predictions) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{TrialLabel(prediction), prediction.horizon});
    for (const double error : prediction.errors) row.emplace_back(error);
  }
  return table;
}

Figure PredictionsFigure(const Identification& result) {
  Figure figure{"predictions", result.held_out ? "Held-out trials, and their simulation by a fit that never saw them."
                                               : "Fitted trials and their simulation."};
  for (const Prediction& prediction : result.predictions) {
    const std::vector<double> times(prediction.times.begin(), prediction.times.end());
    for (int c = 0; c < std::min<size_t>(prediction.measured.cols(), kMostChannelsDrawn); ++c) {
      const auto column = [&](const Matrix& values) { return std::vector(values.col(c).begin(), values.col(c).end()); };
      figure.panels.push_back({.title = fmt::format("{}: {}", result.channels[c].name, TrialLabel(prediction)),
                               .x = {"time", "s"},
                               .y = {result.channels[c].name, result.channels[c].unit},
                               .series = {{.label = "recorded", .x = times, .y = column(prediction.measured)},
                                          {.label = "simulated",
                                           .style = Series::Style::kDashed,
                                           .colour = 1,
                                           .outlier = !(prediction.errors[c] < 2 * result.channels[c].spread),
                                           .x = times,
                                           .y = column(prediction.simulated)}}});
    }
  }
  const auto drawn = std::ranges::count_if(result.predictions, [](const Prediction& p) { return p.times.size() > 0; });
  if (drawn < std::ssize(result.predictions) || result.channels.size() > kMostChannelsDrawn) {
    figure.caption +=
        fmt::format(" Shown are {} of {}, and {} of {}.", drawn, Counted(result.predictions.size(), "trial"),
                    std::min(result.channels.size(), kMostChannelsDrawn), Counted(result.channels.size(), "signal"));
  }
  return figure;
}

std::string Explain(const Ambiguity& ambiguity) {
  std::string text = ambiguity.with.empty() ? fmt::format("The recordings say too little about {}", ambiguity.measure)
                                            : fmt::format("The recordings cannot tell a change of {} from one of {}",
                                                          ambiguity.measure, NameList(ambiguity.with));
  text += ambiguity.held ? fmt::format(", so {} was held and not fitted.", ambiguity.measure) : ".";
  if (!ambiguity.changes.empty()) {
    text += fmt::format(" The size of {} rests on it, and it is taken to be right within a factor of {}.",
                        NameList(ambiguity.changes), identification::kGuessFactor);
  }
  return fmt::format("{} Measure it, and give --measured {}=VALUE{}.", text, ambiguity.measure,
                     ambiguity.held ? " instead of fitting it" : "");
}

void WarnOfParameters(const Identification& result, std::vector<std::string>& warnings) {
  for (const Ambiguity& ambiguity : result.ambiguities) warnings.push_back(Explain(ambiguity));
  if (!result.examined_all) {
    warnings.push_back(
        fmt::format("Only {} of the plant's parameters were checked for changes that the recordings "
                    "cannot see.",
                    identification::kMaxFitted));
  }
  std::vector<std::string> bounded;
  std::vector<std::string> loose;
  std::vector<std::string> flipped;
  for (const auto& [name, start, value, error, standing] : result.parameters) {
    if (standing == Standing::kAtBound) bounded.push_back(name);
    const bool is_nil = start == 0 || error < kNilShare * std::abs(start);
    if (standing == Standing::kFitted && !is_nil && error > kLooseFit * std::abs(value)) loose.push_back(name);
    if (start * value < 0 && std::abs(value) > 2 * error) flipped.push_back(name);
  }
  if (!bounded.empty()) warnings.push_back(fmt::format("The data press {} against a bound.", NameList(bounded)));
  if (!loose.empty()) {
    warnings.push_back(
        fmt::format("The standard error of {} is over {:g}% of its value. Record more, or more varied, "
                    "movement.",
                    NameList(loose), 100 * kLooseFit));
  }
  if (!flipped.empty()) {
    warnings.push_back(
        fmt::format("The sign of {} changed. If it cannot, check the equations and the signals' zeros "
                    "and directions, or give --bounds.",
                    NameList(flipped)));
  }
}

void WarnOfPredictions(const Identification& result, const Vector& worst, std::vector<std::string>& warnings) {
  std::vector<std::string> poor;
  for (int c = 0; c < worst.size(); ++c) {
    if (worst[c] > kPoorPrediction * result.channels[c].spread) poor.push_back(result.channels[c].name);
  }
  if (poor.empty()) return;
  warnings.push_back(
      fmt::format("The fitted plant predicts {} poorly: the error is over half the signal's spread. The "
                  "equations or the units may be wrong, or a parameter that was not fitted; --plot shows "
                  "where.",
                  NameList(poor)));
}

std::vector<std::string> Summarise(const Identification& result) {
  const std::string integration = fmt::format(
      "{} a row", Counted(result.substeps, result.integrator == model::Integrator::kEuler ? "Euler step" : "RK4 step"));
  return {fmt::format("Fitted to all of {}, as {} of up to {:.3g} s, with {}.", Counted(result.trials, "trial"),
                      Counted(result.segments, "segment"), result.segment_seconds, integration),
          result.held_out ? "The held-out errors are those of a second fit, to the rest of the data alone."
                          : "Nothing was held out, so the errors are on the data that were fitted."};
}

}  // namespace

Report ReportIdentification(const Identification& result) {
  const Vector worst = WorstErrors(result);
  Report report{{.summary = Summarise(result)},
                {FittedTable(result), SignalErrorsTable(result, worst), PredictionsTable(result)},
                {PredictionsFigure(result)}};
  if (!result.converged) {
    report.verdict.failures.emplace_back(
        "The fit did not converge, and nothing was saved. Start nearer the truth, give --bounds, or fit fewer "
        "parameters.");
  }
  WarnOfParameters(result, report.verdict.warnings);
  WarnOfPredictions(result, worst, report.verdict.warnings);
  return report;
}

}  // namespace understudy::report
