// Units as headers and plants spell them: "deg", "°/s", "N m/rad", "m/s^2", "mV".
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace understudy::recording {

// The unit of a column in an OpenSim file that says its angles are in degrees, but not which columns are angles.
inline constexpr std::string_view kDegreesIfAngle = "deg if an angle";

struct Unit {
  double scale = 1;                // In SI units.
  std::array<int, 6> powers = {};  // Of radians, seconds, metres, kilograms, amperes and volts.

  int angle_power() const { return powers[0]; }
  bool is_number() const { return powers == Unit().powers; }
  bool operator==(const Unit&) const = default;
};

// Nothing for a unit that we do not know.
std::optional<Unit> ParseUnit(std::string_view text);

// What to multiply by, or nothing when either is unknown or they measure different things.
std::optional<double> ConversionFactor(std::string_view from, std::string_view to);

// Multiplies, or divides where that is exact, so that 9 ms becomes the number nearest 0.009 s.
void Convert(double factor, std::span<double> values);

}  // namespace understudy::recording
