#include "koopman/forecast.h"

#include <algorithm>
#include <cmath>

namespace understudy::koopman {
namespace {

constexpr size_t kMostSimulations = 200;
constexpr Eigen::Index kMostRowsShown = 1000;

struct Window {
  const Stretch* stretch;
  Eigen::Index first, last;
};

std::vector<Window> Windows(std::span<const Stretch> data, double horizon) {
  std::vector<Window> windows;
  for (const Stretch& stretch : data) {
    const Vector& times = stretch.times;
    for (Eigen::Index first = 0, last = 1; last < times.size(); ++last) {
      if (times[last] - times[first] < horizon * (1 - 1e-9) && (first > 0 || last + 1 < times.size())) continue;
      windows.push_back({&stretch, std::exchange(first, last), last});
    }
  }
  return windows;
}

// By one Runge-Kutta step a row.
Matrix Simulate(const Basis& basis, const Generator& generator, const Window& window) {
  const Eigen::Index n = std::ssize(generator.rates);
  Matrix states(window.last - window.first + 1, n);
  states.row(0) = window.stretch->points.row(window.first).head(n);
  for (Eigen::Index k = 0; k + 1 < states.rows(); ++k) {
    const double dt = window.stretch->times[window.first + k + 1] - window.stretch->times[window.first + k];
    Vector point = window.stretch->points.row(window.first + k);
    Vector rate = Vector::Zero(n);
    states.row(k + 1) = states.row(k);
    for (const auto [ahead, weight] : {std::pair(0.0, 1), {0.5, 2}, {0.5, 2}, {1.0, 1}}) {
      point.head(n) = states.row(k).transpose() + ahead * dt * rate;
      rate = generator.Rates(basis, SpanOf(point));
      states.row(k + 1) += weight * dt / 6 * rate.transpose();
    }
  }
  return states;
}

}  // namespace

double Forecast::Score() const {
  const double score = (changes.array() > 0).select(errors.cwiseQuotient(changes), 0).norm();
  return std::isfinite(score) ? score : model::kUnlimited;
}

Forecast Predict(const Basis& basis, const Generator& generator, std::span<const Stretch> data, double horizon) {
  const Eigen::Index n = std::ssize(generator.rates);
  const std::vector<Window> windows = Windows(data, horizon);
  const size_t count = std::min(windows.size(), kMostSimulations);
  Forecast forecast{.errors = Vector::Zero(n), .changes = Vector::Zero(n)};
  for (size_t i = 0; i < count; ++i) {
    const Window& window = windows[i * windows.size() / count];
    const Matrix states = Simulate(basis, generator, window);
    const Vector end = window.stretch->points.row(window.last).head(n);
    forecast.errors += (states.bottomRows(1).transpose() - end).cwiseAbs2() / count;
    forecast.changes += (states.row(0).transpose() - end).cwiseAbs2() / count;
    forecast.seconds += (window.stretch->times[window.last] - window.stretch->times[window.first]) / count;
  }
  forecast.errors = forecast.errors.array().isFinite().select(forecast.errors.cwiseSqrt(), model::kUnlimited);
  forecast.changes = forecast.changes.cwiseSqrt();

  const Stretch& first = *windows.front().stretch;
  const Eigen::Index rows = std::min(first.times.size(), kMostRowsShown);
  forecast.shown = {first.times.head(rows), first.points.topLeftCorner(rows, n)};
  forecast.simulated.setConstant(rows, n, NAN);
  for (Window window : windows) {
    if (window.stretch != &first || window.first >= rows) break;
    window.last = std::min(window.last, rows) - 1;
    forecast.simulated.middleRows(window.first, window.last - window.first + 1) = Simulate(basis, generator, window);
  }
  return forecast;
}

}  // namespace understudy::koopman
