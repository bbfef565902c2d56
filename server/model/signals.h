// The rules that `max_rate` and `periodic` put on a plant's signals.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/plant.h"

namespace understudy::model {

inline constexpr double kTurn = 2 * std::numbers::pi;

// As near to `wanted` as a control gets in `seconds` from `last`. Without a max_rate, `wanted` bit for bit.
inline double Slew(const Signal& control, double wanted, double last, double seconds) {
  if (control.max_rate == kUnlimited) return wanted;
  const double reach = control.max_rate * seconds;
  return std::clamp(wanted, last - reach, last + reach);
}

inline bool HasRateLimits(const Plant& plant) {
  return std::ranges::any_of(plant.controls, [](const Signal& control) { return control.max_rate != kUnlimited; });
}

// `angle`, moved by whole turns to within half a turn of `near`. If it is there already, bit for bit.
inline double Unwrapped(double angle, double near) { return angle - (kTurn * std::round((angle - near) / kTurn)); }

}  // namespace understudy::model
