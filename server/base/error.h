// Errors in what a user gave us: where, why, and what they may have meant.
#pragma once

#include <absl/status/status.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace understudy {

// A file as a client sent it. `name` is only ever shown, never opened.
struct Source {
  std::string name;
  std::string text;
};

struct Place {
  std::string file;
  int line = 0;     // From 1; 0 when the whole file is meant.
  std::string key;  // Such as "costs[1].final"; may be empty.
};

// "hit.yaml:7: costs[1].final", leaving out the parts that are not set.
std::string ToString(const Place& place);

// An INVALID_ARGUMENT status that reads "PLACE: CAUSE" and carries the place for PlaceOf.
absl::Status BadInput(const Place& place, std::string_view cause);

std::optional<Place> PlaceOf(const absl::Status& status);

// "; did you mean 'NAME'?" for the candidate nearest to `misspelt`, or nothing when none is near.
std::string Suggestion(std::string_view misspelt, std::span<const std::string> candidates);

}  // namespace understudy
