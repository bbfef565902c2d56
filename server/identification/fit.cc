#include "identification/fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace understudy::identification {
namespace {

constexpr int kLengthFactor = 4;
constexpr int kLongestSegment = 16'384;  // Rows. A longer record gains little from more, and fills the lanes instead.
constexpr double kMostGrowth = 50;
constexpr double kLostMisfit = 0.5;
constexpr size_t kFewestSegments = 4;  // When errors build up along a segment, only whole segments are independent.

constexpr double kFinestStep = 1.0 / 1024;     // Of the time between rows.
constexpr double kNegligibleStepError = 1e-6;  // Of a channel's spread.
constexpr double kFirstNoise = 0.05;           // Likewise.
constexpr double kWidestWeights = 1e3;         // No channel counts as more than this much cleaner than another.
constexpr int kMostRounds = 8;                 // Of minimising, reweighing and refining the step.

constexpr Stopping kRoughStop = {.tolerance = 1e-3, .steps = 40};
constexpr Stopping kStartsStop = {.tolerance = 1e-2, .steps = 8};
constexpr int kMostFinalSteps = 200;

// For each channel, the mean square of its change over `lag` rows, in units of its spread.
Eigen::ArrayXd Variogram(const Observations& observations, int lag) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(std::ssize(observations.channels));
  Eigen::ArrayXd counts = sums;
  for (const Record& record : observations.records) {
    for (int k = lag; k < record.rows(); k += 1 + (lag / 4)) {
      for (int c = 0; c < sums.size(); ++c) {
        const double change = record.measured(k, c) - record.measured(k - lag, c);
        if (std::isnan(change)) continue;
        sums[c] += change * change;
        ++counts[c];
      }
    }
  }
  return sums / counts.max(1) / observations.Spreads().array().square();
}

// Under white noise, giving up d free starts adds a chi-squared of d degrees to the cost, which `misfit` allows for.
// Returns by how many of its standard deviations the longer segments fit worse than that.
double Drift(const Fit& shorter, const Fit& longer) {
  if (longer.misfit < 10 * kNegligibleStepError) return 0;
  const size_t starts = shorter.estimate.segments.size() - longer.estimate.segments.size();
  const double degrees = static_cast<double>(starts * longer.estimate.segments[0].start.size());
  return 2 * longer.samples * std::log(longer.misfit / shorter.misfit) / std::sqrt(2 * std::max(degrees, 1.0));
}

}  // namespace

double Fit::EvidenceOver(const Fit& other) const { return 2 * samples / persistence * std::log(other.misfit / misfit); }

int LeastLength(const Observations& observations) {
  const double states = static_cast<double>(observations.records[0].states.cols());
  const double samples_a_row = observations.Counts().sum() / observations.Rows();
  return static_cast<int>(std::max((2 * states) + 2, 5 * states / samples_a_row));
}

int FirstLength(const Observations& observations) {
  const Eigen::ArrayXd noise = Variogram(observations, 1);
  const int most = std::min(observations.Longest() / kLengthFactor, kLongestSegment);
  int length = LeastLength(observations);
  while (2 * length <= most && (Variogram(observations, length) - noise < 1).all()) length *= 2;
  return length;
}

std::vector<Segment> Cut(const Observations& observations, int length) {
  std::vector<Segment> segments;
  for (int index = 0; index < observations.records.size(); ++index) {
    const Record& record = observations.records[index];
    const int64_t parts = (record.rows() + length - 1) / length;
    for (int64_t part = 0; part < parts; ++part) {
      const int begin = static_cast<int>(part * record.rows() / parts);
      segments.push_back(
          {index, begin, static_cast<int>((part + 1) * record.rows() / parts), record.states.row(begin)});
    }
  }
  return segments;
}

Fit Fitter::Prepare(const Vector& parameters, const std::optional<Integration>& integration) {
  refines_ = !integration.has_value();
  Fit fit{.length = FirstLength(observations_), .samples = observations_.Counts().sum()};
  for (const int least = LeastLength(observations_);; fit.length = std::max(least, fit.length / kLengthFactor)) {
    fit.estimate = {parameters, Cut(observations_, fit.length),
                    integration.value_or(Integration{.step = observations_.interval}),
                    kFirstNoise * observations_.Spreads()};
    RefineStep(fit, 1);
    const Residuals residuals = shooter_.Linearise(observations_, fit.estimate, {});
    fit.finite = std::isfinite(residuals.cost);
    if ((fit.finite && residuals.growth <= kMostGrowth) || fit.length == least) return fit;
  }
}

Fit Fitter::From(const Vector& parameters, const std::optional<Integration>& integration) {
  Fit fit = Prepare(parameters, integration);
  if (!fit.finite) return fit;
  if (observations_.hidden_states) Minimise(shooter_, observations_, {}, kStartsStop, fit.estimate);
  Settle(fit, Care::kRough);
  Lengthen(fit);
  return fit;
}

Fit Fitter::TryCoarseSteps(Fit accurate) {
  // A real plant never takes Euler steps, though one may mimic a fault of the model. So a coarse step must leave
  // almost nothing unexplained, or nothing but white noise.
  constexpr double kDecisiveFactor = 10;
  constexpr double kDecisiveEvidence = 10;
  constexpr double kDecisiveDrift = 5;
  refines_ = false;
  Fit best = std::move(accurate);
  const bool has_substeps = best.estimate.integration.step < observations_.interval;
  for (const model::Integrator integrator : {model::Integrator::kRk4, model::Integrator::kEuler}) {
    if (integrator == model::Integrator::kRk4 && !has_substeps) continue;
    Fit coarse = best;
    coarse.estimate.integration = {integrator};
    Settle(coarse, Care::kRough);
    const bool exact = kDecisiveFactor * coarse.misfit < best.misfit;
    if (!coarse.finite || !(exact || (coarse.HasWhiteResiduals() && coarse.EvidenceOver(best) > kDecisiveEvidence))) {
      continue;
    }
    coarse = From(coarse.estimate.parameters, coarse.estimate.integration);
    if (coarse.finite && (exact || coarse.drift < kDecisiveDrift)) best = std::move(coarse);
  }
  return best;
}

void Fitter::Lengthen(Fit& fit) {
  const int longest = std::min(observations_.Longest(), kLongestSegment);
  while (fit.finite && fit.length < longest) {
    if (TryLength(fit, std::min(longest, kLengthFactor * fit.length))) continue;
    if (2 * fit.length < longest) TryLength(fit, 2 * fit.length);
    break;
  }
  Settle(fit, Care::kFinal);
}

bool Fitter::TryLength(Fit& fit, int length) {
  Fit longer = Recut(fit, length);
  const Residuals first = shooter_.Linearise(observations_, longer.estimate, {});
  if (!std::isfinite(first.cost) || first.growth > kMostGrowth) {
    fit.unstable = true;
    return false;
  }
  Settle(longer, Care::kRough);
  if (!longer.finite) return false;
  longer.drift = fit.drift = std::max(fit.drift, Drift(fit, longer));
  if (longer.Drifts() && (longer.misfit > kLostMisfit || longer.estimate.segments.size() < kFewestSegments))
    return false;
  fit = std::move(longer);
  return true;
}

// The new segments start where the old ones pass.
Fit Fitter::Recut(const Fit& fit, int length) {
  Fit recut = fit;
  recut.length = length;
  std::vector<Segment>& segments = recut.estimate.segments = Cut(observations_, length);
  std::vector<std::vector<int>> starting;  // For each row, the segment that begins there, if any.
  for (const Record& record : observations_.records) starting.emplace_back(record.rows(), -1);
  for (int s = 0; s < segments.size(); ++s) starting[segments[s].record][segments[s].begin] = s;
  shooter_.Simulate(observations_, fit.estimate, [&](int record, int row, const Vector& signals) {
    if (const int s = starting[record][row]; s >= 0) segments[s].start = signals.head(segments[s].start.size());
  });
  return recut;
}

void Fitter::Settle(Fit& fit, Care care) {
  // In the end, neither stopping early nor the integration should move a parameter by much of its standard error.
  const Stopping stopping =
      care == Care::kRough ? kRoughStop : Stopping{std::max(1e-3 / fit.samples, 1e-10), kMostFinalSteps};
  for (int round = 0; round < kMostRounds; ++round) {
    const Minimum minimum = Minimise(shooter_, observations_, unknowns_, stopping, fit.estimate);
    fit.finite = std::isfinite(minimum.residuals.cost);
    fit.converged = minimum.converged;
    if (!fit.finite) return;
    const bool reweighed = Reweigh(minimum.residuals, fit);
    const double share =
        care == Care::kRough ? 0.2 : std::clamp(0.3 * std::sqrt(fit.persistence / fit.samples), 3e-3, 0.05);
    if (!RefineStep(fit, share) && (!reweighed || (care == Care::kRough && round > 0))) return;
  }
}

// Takes each channel's noise from its residuals. Returns whether that changes the balance between channels.
bool Fitter::Reweigh(const Residuals& residuals, Fit& fit) const {
  const Eigen::ArrayXd counts = observations_.Counts();
  const Eigen::ArrayXd spreads = observations_.Spreads();
  const std::vector<Segment>& segments = fit.estimate.segments;
  const double fitted = static_cast<double>((segments.size() * segments[0].start.size()) + unknowns_.size());
  const double left = std::max(1.0, fit.samples - fitted) / fit.samples;
  Eigen::ArrayXd shares =
      fit.estimate.noise.array() / spreads * (residuals.squares.array() / (left * counts.max(1))).sqrt();
  shares = shares.max(std::max(10 * kExactShare, shares.maxCoeff() / kWidestWeights));
  fit.misfit = std::exp((counts * shares.log()).sum() / fit.samples);

  // Residuals that are correlated by r change sign once in pi / acos(r) samples.
  const double correlation = residuals.cost > 0 ? residuals.neighbours.sum() / residuals.cost : 0;
  fit.persistence = std::max(1.0, (std::numbers::pi / std::acos(std::clamp(correlation, 0.0, 1 - 1e-9))) - 1);

  fit.estimate.persistence = fit.persistence;

  const Eigen::ArrayXd change = shares * spreads / fit.estimate.noise.array();
  fit.estimate.noise = shares * spreads;
  return change.maxCoeff() > 1.1 * change.minCoeff();
}

// Halves the step until halving it again would change the simulation by less than a share of the noise. Returns whether
// it changed.
bool Fitter::RefineStep(Fit& fit, double share_of_noise) {
  if (!refines_) return false;
  const double before = fit.estimate.integration.step;
  Estimate finer = fit.estimate;
  finer.noise = (share_of_noise * finer.noise).cwiseMax(kNegligibleStepError * observations_.Spreads());
  double& step = fit.estimate.integration.step;
  for (; step > kFinestStep * observations_.interval && !shooter_.cancelled(); step /= 2) {
    if (!std::isfinite(shooter_.Compare(observations_, fit.estimate).cost)) continue;
    finer.integration.step = step / 2;
    if (shooter_.Compare(shooter_.Replay(observations_, fit.estimate), finer).cost <= fit.samples) break;
  }
  return step != before;
}

}  // namespace understudy::identification
