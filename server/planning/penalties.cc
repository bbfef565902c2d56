#include "planning/penalties.h"

#include <algorithm>
#include <limits>

namespace understudy::planning {
namespace {

// What a breach as large as the constraint's own magnitude costs at first, as a multiple of the cost itself.
constexpr double kFirstPenalty = 50;
constexpr double kGrowth = 10;
constexpr double kEasing = 1.2;
constexpr double kEnoughProgress = 0.1;  // The share of its residual that an update may leave without more penalty.
constexpr double kAnyProgress = 0.9;
constexpr int kMostFutileUpdates = 10;

}  // namespace

// Inherited penalties are eased, or a chain of warm starts would only ever stiffen them.
Penalties::Penalties(int constraints, std::span<const double> earlier)
    : values_(constraints, 1),
      residuals_(constraints),
      residuals_at_update_(earlier.size(), std::numeric_limits<double>::infinity()) {
  std::ranges::transform(earlier, values_.begin(), [](double value) { return value / kEasing; });
}

void Penalties::Observe(std::span<const double> residuals, std::span<const double> magnitudes, double step_scale) {
  std::ranges::copy(residuals, residuals_.begin());
  if (updated()) return;
  // A first guess can cost thousands of times the solution, so until the first update the penalties follow it down.
  const bool first = units_.empty();
  units_.resize(values_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    if (first) units_[i] = magnitudes[i] > kFeasible ? magnitudes[i] : 1;
    const double penalty = kFirstPenalty * step_scale / (units_[i] * units_[i]);
    values_[i] = first ? penalty : std::min(values_[i], penalty);
  }
}

void Penalties::Tighten() {
  bool any_progress = !updated();
  for (size_t i = 0; i < residuals_at_update_.size(); ++i) {
    if (residuals_[i] <= kFeasible) continue;
    if (residuals_[i] > kEnoughProgress * residuals_at_update_[i]) values_[i] *= kGrowth;
    any_progress |= residuals_[i] < kAnyProgress * residuals_at_update_[i];
  }
  residuals_at_update_ = residuals_;
  futile_updates_ = any_progress ? 0 : futile_updates_ + 1;
}

bool Penalties::satisfied() const {
  return std::ranges::all_of(residuals_, [](double residual) { return residual <= kFeasible; });
}

bool Penalties::hopeless() const { return futile_updates_ >= kMostFutileUpdates; }

double Penalties::BreachCost() const {
  double cost = 0;
  for (size_t i = 0; i < values_.size(); ++i) cost += values_[i] * residuals_[i] * residuals_[i] / 2;
  return cost;
}

}  // namespace understudy::planning
