#include "understudy/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numbers.h"
#include "understudy/feedback.h"

namespace understudy::client {
namespace {

constexpr double kMostSteps = 64;
// In standard deviations: one surprise beyond the first is a glitch, and the next widens the covariance until it is the
// second.
constexpr double kImplausible = 5;
constexpr double kPlausible = 2;

}  // namespace

bool HasObserver(const v1::FeedbackTable& table, size_t measurements) {
  const v1::Observer& observer = table.observer();
  const size_t rows = table.times().size();
  const size_t n = table.states().size() / rows;
  const size_t m = table.controls().size() / rows;
  return IsFinite(observer.models(), rows * (n + measurements) * (1 + n + m)) &&
         IsFinite(observer.disturbance(), n * n) && IsFinite(observer.noise(), measurements) && observer.step() > 0;
}

double Estimate::Apply(const double* line, const std::vector<double>& control) const {
  const double sum = std::inner_product(state.begin(), state.end(), line + 1, line[0]);
  return std::inner_product(control.begin(), control.end(), line + 1 + state.size(), sum);
}

void Estimate::Step(const v1::FeedbackTable& table, double time, double seconds, const std::vector<double>& control,
                    const std::vector<double>& readings) {
  const v1::Observer& observer = table.observer();
  const size_t n = state.size();
  const int p = observer.noise().size();
  const size_t width = 1 + n + control.size();
  const double* model = observer.models().data() + RowAt(table, time) * (n + p) * width;
  surprised_.resize(p);
  vector_.resize(n);
  transition_.resize(n * n);
  product_.resize(n * n);
  const double steps = seconds > 0 ? std::min(std::ceil(seconds / observer.step()), kMostSteps) : 0;
  for (int k = 0; k < steps; ++k) Predict(observer, model, std::min(seconds / steps, observer.step()), control);
  for (int i = 0; i < p && readings.size() == static_cast<size_t>(p); ++i) {
    const double* line = model + (n + i) * width;
    const double surprise = Wrapped(readings[i] - Apply(line, control), observer.periodic(), i);
    if (std::isfinite(surprise)) Correct(i, line + 1, surprise, observer.noise(i) * observer.noise(i));
  }
}

// The state moves by the midpoint rule, and the covariance by a transition of the same order.
void Estimate::Predict(const v1::Observer& observer, const double* model, double seconds,
                       const std::vector<double>& control) {
  const size_t n = state.size();
  const size_t width = 1 + n + control.size();
  const auto a = [&](size_t i, size_t j) { return seconds * model[i * width + 1 + j]; };
  for (size_t i = 0; i < n; ++i) vector_[i] = seconds * Apply(model + i * width, control);
  for (size_t i = 0; i < n; ++i) {
    state[i] += vector_[i];
    for (size_t j = 0; j < n; ++j) {
      state[i] += a(i, j) * vector_[j] / 2;
      double& entry = transition_[i * n + j] = (i == j ? 1 : 0) + a(i, j);
      for (size_t k = 0; k < n; ++k) entry += a(i, k) * a(k, j) / 2;
    }
  }
  // Sets `result` to transition * `right`', so that doing it twice gives transition * P * transition'.
  const auto turn = [&](const std::vector<double>& right, std::vector<double>& result) {
    for (size_t i = 0; i < n * n; ++i) {
      const double* row = transition_.data() + i / n * n;
      result[i] = std::inner_product(row, row + n, right.data() + i % n * n, 0.0);
    }
  };
  turn(covariance, product_);
  turn(product_, covariance);
  for (size_t i = 0; i < n * n; ++i) covariance[i] += seconds * observer.disturbance().data()[i];
}

void Estimate::Correct(size_t sensor, const double* slopes, double surprise, double noise) {
  const size_t n = state.size();
  for (size_t i = 0; i < n; ++i) vector_[i] = std::inner_product(slopes, slopes + n, covariance.data() + i * n, 0.0);
  const double doubt = std::inner_product(slopes, slopes + n, vector_.data(), 0.0);
  const bool implausible = doubt > 0 && std::abs(surprise) > kImplausible * std::sqrt(doubt + noise);
  const bool glitch = implausible && !surprised_[sensor];
  surprised_[sensor] = implausible;
  if (glitch) return;
  const double widen = implausible ? (std::pow(surprise / kPlausible, 2) - noise) / doubt : 1;
  for (size_t i = 0; i < n; ++i) {
    const double gain = widen * vector_[i] / (widen * doubt + noise);
    state[i] += gain * surprise;
    for (size_t j = 0; j <= i; ++j) {
      covariance[i * n + j] = covariance[j * n + i] = widen * (covariance[i * n + j] - gain * vector_[j]);
    }
  }
}

}  // namespace understudy::client
