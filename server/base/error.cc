#include "base/error.h"

#include <absl/strings/ascii.h>
#include <absl/strings/cord.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace understudy {
namespace {

constexpr const char* kFilePayload = "understudy/file";
constexpr const char* kLinePayload = "understudy/line";
constexpr const char* kKeyPayload = "understudy/key";
constexpr size_t kLongestComparedName = 100;

// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
size_t EditDistance(std::string a, std::string b) {
  absl::AsciiStrToLower(&a);
  absl::AsciiStrToLower(&b);
  std::vector<size_t> before_last(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
    before_last.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

std::string ToString(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) text += fmt::format(":{}", place.line);
  if (!place.key.empty()) text += (text.empty() ? "" : ": ") + place.key;
  return text;
}

absl::Status BadInput(const Place& place, std::string_view cause) {
  const std::string where = ToString(place);
  absl::Status status = absl::InvalidArgumentError(fmt::format("{}{}{}", where, where.empty() ? "" : ": ", cause));
  status.SetPayload(kFilePayload, absl::Cord(place.file));
  status.SetPayload(kLinePayload, absl::Cord(std::to_string(place.line)));
  status.SetPayload(kKeyPayload, absl::Cord(place.key));
  return status;
}

std::optional<Place> PlaceOf(const absl::Status& status) {
  const auto payload = [&](const char* name) { return std::string(status.GetPayload(name).value_or(absl::Cord())); };
  Place place{.file = payload(kFilePayload), .key = payload(kKeyPayload)};
  if (!absl::SimpleAtoi(payload(kLinePayload), &place.line)) return std::nullopt;
  return place;
}

std::string Suggestion(std::string_view misspelt, std::span<const std::string> candidates) {
  if (misspelt.size() > kLongestComparedName) return "";
  const std::string* nearest = nullptr;
  size_t least = std::max<size_t>(1, (misspelt.size() + 1) / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= misspelt.size() + least) continue;
    const size_t distance = EditDistance(std::string(misspelt), candidate);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

}  // namespace understudy
