#include "recording/names.h"

#include <absl/strings/ascii.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <initializer_list>

#include "recording/units.h"

namespace understudy::recording {
namespace {

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool IsDigits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string::npos; }

// A unit at the end of a name such as "speed_deg_s". Short ones count only after a clock's name, since "_s" and "_m"
// also stand for sides and muscles.
Heading SplitSuffix(std::string_view heading) {
  static constexpr std::pair<std::string_view, std::string_view> kSuffixes[] = {
      {"degs", "deg/s"},  {"degpers", "deg/s"}, {"degsec", "deg/s"},  {"deg/s", "deg/s"}, {"dps", "deg/s"},
      {"rads", "rad/s"},  {"radpers", "rad/s"}, {"radsec", "rad/s"},  {"rad/s", "rad/s"}, {"rpm", "rpm"},
      {"deg", "deg"},     {"degrees", "deg"},   {"indegrees", "deg"}, {"°", "deg"},       {"rad", "rad"},
      {"radians", "rad"}, {"mm", "mm"},         {"cm", "cm"},         {"mv", "mV"},       {"uv", "uV"}};
  constexpr size_t kLongestSuffix = 12;
  const size_t first = heading.size() > kLongestSuffix ? heading.size() - kLongestSuffix : 1;
  for (size_t at = heading.find_first_of("_ ,/", first); at != std::string::npos;
       at = heading.find_first_of("_ ,/", at + 1)) {
    const std::string stem(Trim(heading.substr(0, at)));
    const std::string_view rest = Trim(heading.substr(at + 1));
    const std::string key = Key(rest);
    const bool set_off = (heading[at] == '/' || heading[at] == ',') && ParseUnit(rest);
    if (set_off) return {stem, std::string(rest)};
    if (IsOneOf(Key(stem), {"t", "time", "timestamp"}) && ConversionFactor(key, "s")) return {stem, key};
    if (IsOneOf(absl::AsciiStrToLower(std::string(rest)), {"degs", "rads"})) return {stem, key};  // Plurals.
    for (const auto& [suffix, unit] : kSuffixes) {
      if (key == suffix && !rest.starts_with('/')) return {stem, std::string(unit)};
    }
  }
  return {std::string(heading), ""};
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string Key(std::string_view name) {
  UErrorCode error = U_ZERO_ERROR;
  std::string key;
  icu::Normalizer2::getNFKCCasefoldInstance(error)
      ->normalize(icu::UnicodeString::fromUTF8(name), error)
      .toUTF8String(key);
  std::erase_if(key, [](char c) { return std::string_view(" _-()[]").find(c) != std::string::npos; });
  return key;
}

Heading SplitHeading(std::string_view heading) {
  static constexpr std::pair<std::string_view, std::string_view> kBrackets[] = {{"(", ")"}, {"[", "]"}, {"（", "）"}};
  for (const auto& [open, close] : kBrackets) {
    const size_t at = heading.rfind(open);
    if (!heading.ends_with(close) || at == std::string::npos) continue;
    std::string_view unit = heading.substr(at + open.size());
    unit = Trim(unit.substr(0, unit.size() - close.size()));
    if (!IsDigits(unit)) return {std::string(Trim(heading.substr(0, at))), std::string(unit)};
  }
  return SplitSuffix(heading);
}

int TimeRank(std::string_view heading) {
  if (heading == "t") return 4;
  const size_t dot = heading.rfind('.');  // pandas numbers repeated names: "X[s].1".
  if (dot != std::string::npos && IsDigits(heading.substr(dot + 1))) heading = heading.substr(0, dot);
  const auto [stem, unit] = SplitHeading(heading);
  const std::string key = Key(stem);
  const bool in_time = ConversionFactor(unit, "s").has_value();
  if (key == "time") return 3;
  if (key == "t" && (unit.empty() || in_time)) return 2;
  const bool clock = IsOneOf(key, {"times", "tout", "timestamp", "elapsed", "elapsedtime", "datetime", "seconds"});
  return clock || (in_time && (key == "x" || key.ends_with("timeseries"))) ? 1 : 0;
}

bool IsTrialName(std::string_view heading) {
  return IsOneOf(Key(heading), {"trial", "trialid", "trialno", "trialnumber", "trial#"});
}

bool IsCounterName(std::string_view heading) {
  return IsOneOf(Key(heading), {"frame", "frame#", "sample", "sample#", "index"});
}

bool IsEpisodeColumn(std::string_view name) {
  return name == "outcome" || name.starts_with("asked.") || name.starts_with("assist.") ||
         name.starts_with("obstacle.") || name.starts_with("axis.");
}

}  // namespace understudy::recording
