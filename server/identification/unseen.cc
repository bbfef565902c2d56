#include "identification/unseen.h"

#include <algorithm>
#include <numeric>

#include "identification/dense.h"

namespace understudy::identification {
namespace {

constexpr double kRoundingShare = 1e-12;  // Of the greatest information.
constexpr double kNoticeable = 0.02;      // A signal's change over one deviation of a guess, relative to its size.
constexpr double kUnmoved = 1e-5;         // A parameter's, likewise.
constexpr int kSampledValues = 20'000;
constexpr int kFewestSampledRows = 100;
constexpr Stopping kFollowStop = {.tolerance = 1e-3, .steps = 30};

// Keeps the candidates whose score is at least a share of the best.
void KeepBest(std::vector<int>& candidates, const Vector& scores, double share) {
  const double best = scores(candidates).maxCoeff();
  std::erase_if(candidates, [&](int i) { return scores[i] < share * best; });
}

// `directions` has a row for each parameter, and `effect` is a signal's Gram matrix over its columns, or zero. Prefers
// the row that explains most of the effect, then one that the directions move much, then the most influential: an
// inertia is easier to measure than a friction.
int ChoosePivot(const Matrix& directions, const Matrix& effect, const Vector& influence) {
  std::vector<int> candidates(directions.rows());
  std::iota(candidates.begin(), candidates.end(), 0);
  const Vector moved = directions.rowwise().norm();
  KeepBest(candidates, moved, 0.1);
  const Vector explained = (directions * effect).cwiseProduct(directions).rowwise().sum().cwiseMax(0);
  KeepBest(candidates, explained.cwiseQuotient(moved.cwiseAbs2()), 0.98);
  KeepBest(candidates, moved, 0.25);
  KeepBest(candidates, influence, 0.999);
  return candidates[0];
}

}  // namespace

UnseenDirections::UnseenDirections(Shooter& shooter, const model::Plant& plant, const Observations& observations,
                                   const Fit& fit, Vector sizes)
    : shooter_(shooter),
      plant_(plant),
      observations_(observations),
      fit_(fit),
      sizes_(std::move(sizes)),
      states_(static_cast<int>(plant.states.size())),
      unmeasured_(plant.states.size() + plant.outputs.size()) {
  std::iota(unmeasured_.begin(), unmeasured_.end(), 0);
  for (const Channel& channel : observations.channels) std::erase(unmeasured_, channel.signal);
  std::ranges::sort(unmeasured_, {}, [&](int signal) {
    return std::pair(signal < states_ ? 1 : -plant.outputs[signal - states_].value.id(), signal);
  });
  reference_ = Unmeasured(fit.estimate);
  const Vector varying = (reference_.rowwise() - reference_.colwise().mean()).colwise().norm();
  magnitudes_ = varying.cwiseMax(0.1 * reference_.colwise().norm().transpose());
  magnitudes_ = (magnitudes_.array() > 0).select(magnitudes_, 1);
}

Matrix UnseenDirections::Unmeasured(const Estimate& estimate) {
  const int wanted = std::max(kFewestSampledRows, kSampledValues / static_cast<int>(unmeasured_.size() + 1));
  const int stride = 1 + (observations_.Rows() / wanted);
  Matrix values = Matrix::Zero(1 + (observations_.Rows() / stride), std::ssize(unmeasured_));
  if (unmeasured_.empty()) return values;
  std::vector<int> first_rows = {0};
  for (const Record& record : observations_.records) first_rows.push_back(first_rows.back() + record.rows());
  shooter_.Simulate(observations_, estimate, [&](int record, int row, const Vector& signals) {
    if (const int index = first_rows[record] + row; index % stride == 0)
      values.row(index / stride) = signals(unmeasured_);
  });
  return values.array().isFinite().select(values, 0);
}

std::vector<Matrix> UnseenDirections::Effects(const Residuals& residuals, std::span<const int> parameters,
                                              const Matrix& directions) {
  constexpr double kNudge = 1e-6;
  std::vector<Matrix> changes(unmeasured_.size(), Matrix(reference_.rows(), directions.cols()));
  for (int d = 0; d < directions.cols(); ++d) {
    Estimate nudged = fit_.estimate;
    const Vector change = kNudge * sizes_(parameters).cwiseProduct(directions.col(d));
    nudged.parameters(parameters) += change;
    for (size_t s = 0; s < nudged.segments.size(); ++s) {
      nudged.segments[s].start -=
          Elimination(residuals.grams[s], states_, kLeastRidge).coupling.leftCols(change.size()) * change;
    }
    const Matrix slopes = (Unmeasured(nudged) - reference_) / kNudge;
    for (int i = 0; i < changes.size(); ++i) changes[i].col(d) = slopes.col(i) / magnitudes_[i];
  }
  for (Matrix& change : changes) change = Matrix(change.transpose() * change);
  return changes;
}

std::vector<int> UnseenDirections::Felt(std::span<const int> parameters) {
  std::vector<int> felt;
  const auto examine = [&](std::span<const int> some) {
    const Residuals residuals = shooter_.Linearise(observations_, fit_.estimate, some);
    if (!std::isfinite(residuals.cost)) return false;
    for (int i = 0; i < some.size(); ++i) {
      const auto feels = [&](const Matrix& gram) { return gram(states_ + i, states_ + i) > 0; };
      if (std::ranges::any_of(residuals.grams, feels)) felt.push_back(some[i]);
    }
    return true;
  };
  if (examine(parameters)) return felt;
  // One without a derivative, such as the exponent of a negative number, must not hide the others.
  for (size_t i = 0; i < parameters.size(); ++i) examine(parameters.subspan(i, 1));
  return felt;
}

std::vector<int> UnseenDirections::Pivots(std::span<const int> parameters) {
  const Eigen::Index p = std::ssize(parameters);
  const Residuals residuals = shooter_.Linearise(observations_, fit_.estimate, parameters);
  if (p == 0 || !std::isfinite(residuals.cost)) return {};
  const Vector sizes = sizes_(parameters);
  Vector influence = Vector::Zero(p);
  for (const Matrix& gram : residuals.grams) influence += gram.diagonal().segment(states_, p);
  influence = influence.cwiseProduct(sizes.cwiseAbs2());
  const Spectrum information =
      Decompose(sizes.asDiagonal() * Reduce(residuals.grams, states_).topLeftCorner(p, p) * sizes.asDiagonal());
  const double least =
      std::max(fit_.persistence / (kGuessDeviation * kGuessDeviation), kRoundingShare * influence.maxCoeff());
  const Matrix unseen = information.vectors.leftCols((information.values.array() < least).count());

  std::vector<int> pivots;
  Matrix open = Matrix::Identity(unseen.cols(), unseen.cols());  // Projects onto what the pivots leave free.
  const auto add_pivot = [&](const Matrix& effect) {
    const int pivot = ChoosePivot(unseen * open, effect, influence);
    const Vector fixed = (unseen.row(pivot) * open).normalized();
    open -= fixed * fixed.transpose();
    pivots.push_back(parameters[pivot]);
  };
  for (const Matrix& effect : Effects(residuals, parameters, unseen)) {
    while (pivots.size() < unseen.cols() && kGuessDeviation * std::sqrt((open * effect).trace()) > kNoticeable) {
      add_pivot(effect);
    }
  }
  while (pivots.size() < unseen.cols()) add_pivot(Matrix::Zero(unseen.cols(), unseen.cols()));
  return pivots;
}

// Refits the others to the plant's own simulation, starting from a power law, which is exact for a change of scale.
Shift UnseenDirections::Follow(int pivot, std::span<const int> others) {
  constexpr double kSteepestPower = 4;
  const Eigen::Index p = std::ssize(others);
  std::vector<int> all(others.begin(), others.end());
  all.push_back(pivot);
  const Matrix information = Reduce(shooter_.Linearise(observations_, fit_.estimate, all).grams, states_);
  const Vector& before = fit_.estimate.parameters;
  const double size = before[pivot] == 0 ? sizes_[pivot] : before[pivot];
  const Matrix slopes = -size * SolveDamped(information.topLeftCorner(p, p), information.block(0, p, p, 1));

  Estimate shifted = fit_.estimate;
  shifted.parameters[pivot] += size * std::expm1(kGuessDeviation);
  std::vector<Unknown> unknowns;
  for (int i = 0; i < p; ++i) {
    double& value = shifted.parameters[others[i]];
    const double power = slopes(i, 0) / value;
    value +=
        std::abs(power) < kSteepestPower ? value * std::expm1(power * kGuessDeviation) : slopes(i, 0) * kGuessDeviation;
    unknowns.push_back({others[i], UnitFor(sizes_[others[i]])});
  }
  Minimise(shooter_, shooter_.Replay(observations_, fit_.estimate), unknowns, kFollowStop, shifted);

  Shift shift;
  for (int i = 0; i < before.size(); ++i) {
    if (i == pivot || std::abs(shifted.parameters[i] - before[i]) > kUnmoved * sizes_[i]) {
      shift.doubt.values.emplace_back(i, shifted.parameters[i]);
    }
  }
  const Matrix change = Unmeasured(shifted) - reference_;
  for (int i = 0; i < unmeasured_.size(); ++i) {
    if (change.col(i).norm() <= kNoticeable * magnitudes_[i]) continue;
    const int signal = unmeasured_[i];
    shift.changes.push_back(signal < states_ ? plant_.states[signal].name : plant_.outputs[signal - states_].name);
  }
  return shift;
}

}  // namespace understudy::identification
