#include "study/fields.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace understudy::study {

std::string ReadName(const model::Yaml& yaml) {
  constexpr size_t kLongest = 50;
  const std::string name = yaml.Label();
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || c == '-' || c == '_'; };
  if (name.size() > kLongest || name.starts_with('-') || !std::ranges::all_of(name, allowed)) {
    yaml.Fail(fmt::format("'{}' is not a name of up to {} letters, digits, '-' and '_'", name, kLongest));
  }
  return name;
}

std::string ReadProse(const model::Yaml& yaml) {
  constexpr size_t kLongest = 20'000;
  std::string text(yaml.Text());
  if (text.size() > kLongest) yaml.Fail(fmt::format("is longer than the limit of {} bytes", kLongest));
  absl::StripAsciiWhitespace(&text);
  return text;
}

int ReadWhole(const model::Yaml& yaml, int low, int high) {
  const double number = yaml.Number();
  if (number >= low && number <= high && number == std::round(number)) return static_cast<int>(number);
  yaml.Fail(fmt::format("must be a whole number from {} to {}", low, high));
  return low;
}

bool ReadFlag(const model::Yaml& yaml) {
  return yaml.present() && yaml.Choice({"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
}

void Claim(const model::Yaml& yaml, const std::string& name, std::set<std::string>& taken) {
  if (!taken.insert(name).second) yaml.Fail(fmt::format("'{}' is listed twice", name));
}

}  // namespace understudy::study
