#include "estimation/estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/signals.h"
#include "planning/equations.h"

namespace understudy::estimation {
namespace {

// Beyond this many, steps grow longer than is accurate. They stay stable until they are 27 times as long.
constexpr int kMostSteps = 32;
constexpr int kFirstPasses = 8;  // The first readings may be far from the guess, so their slopes are found again.
// In standard deviations.
constexpr double kImplausible = 5;
constexpr double kPlausible = 2;

}  // namespace

double WideSpread(const model::Signal& state) { return state.periodic ? model::kTurn / 2 : planning::Range(state); }

Estimator::Estimator(Linearisation plant) : plant_(std::move(plant)), surprised_(plant_.readings.size()) {
  const Eigen::Index n = plant_.rates.size();
  for (Vector* vector : {&state, &wide_, &guess_, &point_, &sum_, &across_, &gain_}) vector->setZero(n);
  for (Matrix* matrix : {&covariance, &half_, &work_}) matrix->setZero(n, n);
  std::ranges::transform(plant_.plant().states, wide_.begin(), WideSpread);
}

void Estimator::Begin(std::span<const double> guess) {
  std::ranges::copy(guess, state.begin());
  covariance = wide_.cwiseAbs2().asDiagonal();
  guessing_ = true;
}

void Estimator::Resume(const Vector& estimate, const Matrix& error) {
  state = estimate;
  covariance = error;
  surprised_.assign(surprised_.size(), true);
  guessing_ = false;
}

void Estimator::Predict(double time, double seconds, std::span<const double> control) {
  plant_.At(time, SpanOf(state), control);
  const double wanted = std::ceil(seconds / plant_.AccurateStep());
  const int steps = wanted > 1 ? static_cast<int>(std::min<double>(wanted, kMostSteps)) : 1;
  for (int k = 0; k < steps; ++k) Step(time + (k * seconds / steps), seconds / steps, control);
}

void Estimator::Step(double time, double seconds, std::span<const double> control) {
  const double half = seconds / 2;
  plant_.RatesAt(time, SpanOf(state), control);
  sum_ = plant_.rates;
  point_ = state + half * plant_.rates;
  plant_.RatesAt(time + half, SpanOf(point_), control);
  sum_ += 2 * plant_.rates;
  point_ = state + half * plant_.rates;
  plant_.At(time + half, SpanOf(point_), control);
  sum_ += 2 * plant_.rates;
  point_ = state + seconds * plant_.rates;
  plant_.RatesAt(time + seconds, SpanOf(point_), control);
  state += seconds / 6 * (sum_ + plant_.rates);

  const auto a = plant_.slopes.topLeftCorner(state.size(), state.size());
  half_.setIdentity();
  for (int order = 4; order > 0; --order) {
    work_.noalias() = a.lazyProduct(half_);
    half_ = half / order * work_;
    half_.diagonal().array() += 1;
  }
  // Simpson's rule: the noise of the step's start, middle and end, each carried through what is left of it.
  for (const double weight : {1.0 / 6, 4.0 / 6}) {
    covariance += weight * seconds * plant_.disturbance;
    work_.noalias() = half_.lazyProduct(covariance);
    covariance.noalias() = work_.lazyProduct(half_.transpose());
  }
  covariance += seconds / 6 * plant_.disturbance;
}

void Estimator::Correct(double time, std::span<const double> readings, std::span<const double> control) {
  guess_ = state;
  for (int pass = 0; pass < (guessing_ ? kFirstPasses : 1); ++pass) {
    point_ = state;
    plant_.At(time, SpanOf(point_), control);
    if (guessing_) Begin(SpanOf(guess_));
    for (int i = 0; i < readings.size(); ++i) {
      if (!std::isnan(readings[i])) TakeIn(i, readings[i]);
    }
  }
  guessing_ = false;
}

void Estimator::TakeIn(int index, double reading) {
  const model::Measurement& sensor = plant_.plant().measurements[index];
  const auto slope = plant_.slopes.row(state.size() + index).head(state.size()).transpose();
  double surprise = reading - plant_.readings[index] - slope.dot(state - point_);
  if (sensor.periodic) surprise = model::Unwrapped(surprise, 0);
  const double noise = sensor.noise * sensor.noise;
  across_.noalias() = covariance.lazyProduct(slope);
  const double doubt = slope.dot(across_);
  const bool again = surprised_[index];
  surprised_[index] = !guessing_ && doubt > 0 && std::abs(surprise) > kImplausible * std::sqrt(doubt + noise);
  if (surprised_[index]) {
    if (!again) return;
    Widen(std::sqrt((std::pow(surprise / kPlausible, 2) - noise) / doubt), doubt);
    across_.noalias() = covariance.lazyProduct(slope);
  }
  gain_ = across_ / (slope.dot(across_) + noise);
  state += surprise * gain_;
  work_ = covariance - gain_.lazyProduct(across_.transpose());
  across_ = work_.lazyProduct(slope) - noise * gain_;
  work_ -= across_.lazyProduct(gain_.transpose());
  covariance = (work_ + work_.transpose()) / 2;
}

// A state becomes less certain than it was before any reading only as far as it is correlated with this one. Otherwise
// one that no sensor sees would grow without bound.
void Estimator::Widen(double factor, double doubt) {
  for (int i = 0; i < state.size(); ++i) {
    const double widest = std::max(wide_[i], factor * std::abs(across_[i]) / std::sqrt(doubt));
    sum_[i] = std::clamp(widest / Spread(i), 1.0, factor);
  }
  covariance = sum_.asDiagonal() * covariance * sum_.asDiagonal();
}

}  // namespace understudy::estimation
