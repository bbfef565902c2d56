#include "recording/units.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <string>

#include "model/signals.h"

namespace understudy::recording {
namespace {

constexpr size_t kLongestUnit = 40;

// By spelling in lower case. Labs write "Nm" for newton metres and "g" for gravity, never for nanometres or grams.
const std::map<std::string, Unit>& KnownUnits() {
  static const auto* const known = [] {
    const std::pair<const char*, Unit> rows[] = {
        {"rad rads radian radians", {1, {1}}},
        {"mrad", {1e-3, {1}}},
        {"deg degs degree degrees", {std::numbers::pi / 180, {1}}},
        {"rev turn turns", {model::kTurn, {1}}},
        {"rpm", {model::kTurn / 60, {1, -1}}},
        {"dps", {std::numbers::pi / 180, {1, -1}}},
        {"s sec secs second seconds", {1, {0, 1}}},
        {"ms msec millis milliseconds", {1e-3, {0, 1}}},
        {"us usec micros microseconds", {1e-6, {0, 1}}},
        {"ns nanoseconds", {1e-9, {0, 1}}},
        {"min minutes", {60, {0, 1}}},
        {"h", {3600, {0, 1}}},
        {"hz", {1, {0, -1}}},
        {"m meter meters metre metres", {1, {0, 0, 1}}},
        {"km", {1e3, {0, 0, 1}}},
        {"cm", {1e-2, {0, 0, 1}}},
        {"mm", {1e-3, {0, 0, 1}}},
        {"um", {1e-6, {0, 0, 1}}},
        {"in inch inches", {0.0254, {0, 0, 1}}},
        {"ft", {0.3048, {0, 0, 1}}},
        {"g", {9.80665, {0, -2, 1}}},
        {"kg", {1, {0, 0, 0, 1}}},
        {"n newton newtons", {1, {0, -2, 1, 1}}},
        {"kn", {1e3, {0, -2, 1, 1}}},
        {"lbf", {4.4482216152605, {0, -2, 1, 1}}},
        {"nm", {1, {0, -2, 2, 1}}},
        {"ncm", {1e-2, {0, -2, 2, 1}}},
        {"nmm mnm", {1e-3, {0, -2, 2, 1}}},
        {"a", {1, {0, 0, 0, 0, 1}}},
        {"ma", {1e-3, {0, 0, 0, 0, 1}}},
        {"v volt volts", {1, {0, 0, 0, 0, 0, 1}}},
        {"mv", {1e-3, {0, 0, 0, 0, 0, 1}}},
        {"uv", {1e-6, {0, 0, 0, 0, 0, 1}}},
        {"percent percentmvc", {1e-2, {}}},
        {"mvc unitless", {1, {}}},
    };
    auto* map = new std::map<std::string, Unit>;
    for (const auto& [spellings, unit] : rows) {
      for (const auto spelling : absl::StrSplit(spellings, ' ')) map->emplace(spelling, unit);
    }
    return map;
  }();
  return *known;
}

// Reads "2", "^2" or "^-2" at `text`, and moves past it.
int ReadPower(const char*& text) {
  if (*text == '^') ++text;
  const bool negative = text[0] == '-' && absl::ascii_isdigit(text[1]);
  if (negative) ++text;
  return absl::ascii_isdigit(*text) ? (negative ? -1 : 1) * (*text++ - '0') : 1;
}

}  // namespace

std::optional<Unit> ParseUnit(std::string_view text) {
  if (text.empty() || text.size() > kLongestUnit) return std::nullopt;
  // clang-format off
  const std::string plain = absl::StrReplaceAll(
      absl::AsciiStrToLower(std::string(text)),
      {{"°", "deg"}, {"º", "deg"}, {"µ", "u"}, {"μ", "u"}, {"²", "2"}, {"³", "3"}, {"⁻", "-"}, {"¹", "1"}, {"·", " "},
       {"⋅", " "}, {"%", "percent"}, {" per ", "/"}, {"a.u.", "unitless"}, {"1/", "/"}});
  // clang-format on
  Unit unit;
  if (plain == "-" || plain == "1") return unit;
  int sign = 1;
  bool any = false;
  for (const char* next = plain.c_str(); *next != '\0';) {
    if (*next == '/') sign = -1;
    if (std::string_view(" /*.-").find(*next) != std::string_view::npos) {
      ++next;
      continue;
    }
    std::string spelling;
    while (absl::ascii_isalpha(*next)) spelling += *next++;
    const auto factor = KnownUnits().find(spelling);
    if (factor == KnownUnits().end()) return std::nullopt;
    const int power = sign * ReadPower(next);
    unit.scale *= std::pow(factor->second.scale, power);
    for (size_t i = 0; i < unit.powers.size(); ++i) unit.powers[i] += power * factor->second.powers[i];
    any = true;
  }
  return any ? std::optional(unit) : std::nullopt;
}

std::optional<double> ConversionFactor(std::string_view from, std::string_view to) {
  if (from == to) return 1;
  const std::optional<Unit> target = ParseUnit(to);
  if (!target) return std::nullopt;
  if (from == kDegreesIfAngle) return std::pow(std::numbers::pi / 180, target->angle_power()) / target->scale;
  const std::optional<Unit> source = ParseUnit(from);
  if (!source || source->powers != target->powers) return std::nullopt;
  return source->scale / target->scale;
}

void Convert(double factor, std::span<double> values) {
  if (factor == 1) return;
  const double divisor = std::round(1 / factor);
  const bool divide = std::abs(divisor * factor - 1) < 1e-15;
  for (double& value : values) value = divide ? value / divisor : value * factor;
}

}  // namespace understudy::recording
