#include "recording/velocities.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recording/signal.h"

namespace understudy::recording {
namespace {

constexpr double kLeastCorrelation = 0.8;
constexpr double kMostMismatch = 10;

// Each position with its velocity.
std::vector<std::pair<const model::Signal*, const model::Signal*>> Pairs(const model::Plant& plant) {
  std::vector<std::pair<const model::Signal*, const model::Signal*>> pairs;
  for (size_t i = 0; i < plant.states.size(); ++i) {
    for (const model::Signal& rate : plant.states) {
      if (&rate != &plant.states[i] && plant.dynamics[i].value.SameAs(rate.symbol))
        pairs.emplace_back(&plant.states[i], &rate);
    }
  }
  return pairs;
}

// Whether it filled any trial.
bool Derive(const model::Signal& position, const model::Signal& velocity, Recording& part) {
  if (part.Find(velocity.name) == nullptr) {
    part.columns.push_back({velocity.name, velocity.unit, std::vector(part.times.size(), kMissing)});
  }
  const Column& from = *part.Find(position.name);
  Column& to = *std::ranges::find(part.columns, velocity.name, &Column::name);
  bool any = false;
  for (const Trial& trial : part.trials) {
    if (trial.rows() < 2 || !std::isnan(to.values[trial.begin]) || std::isnan(from.values[trial.begin])) continue;
    Differentiate(Rows(part.times, trial), Rows(from.values, trial), Rows(to.values, trial));
    to.derived = any = true;
  }
  return any;
}

}  // namespace

void DeriveVelocities(const model::Plant& plant, std::span<Recording> parts, Summary& summary) {
  const auto holder = [&](const std::string& name) {
    return std::ranges::find_if(parts, [&](const Recording& part) { return part.Find(name) != nullptr; });
  };
  // A derived velocity may give an acceleration in turn.
  for (size_t pass = 0, derived = 1; derived > 0 && pass < plant.states.size(); ++pass) {
    derived = 0;
    for (const auto& [position, velocity] : Pairs(plant)) {
      const auto part = holder(position->name);
      if (part == parts.end() || (holder(velocity->name) != parts.end() && holder(velocity->name) != part)) continue;
      if (!Derive(*position, *velocity, *part)) continue;
      summary.Step(velocity->name, fmt::format("derived from {}", position->name));
      ++derived;
    }
  }
}

absl::Status CheckVelocities(const model::Plant& plant, const Recording& recording,
                             const std::set<std::string>& assumed) {
  for (const auto& [position, velocity] : Pairs(plant)) {
    const Column* x = recording.Find(position->name);
    const Column* v = recording.Find(velocity->name);
    if (x == nullptr || v == nullptr || (!assumed.contains(x->name) && !assumed.contains(v->name))) continue;
    // Regresses each step of the position on the step that the velocity predicts.
    double moved = 0;
    double predicted = 0;
    double product = 0;
    size_t steps = 0;
    for (const Trial& trial : recording.trials) {
      for (size_t row = trial.begin + 1; row < trial.end; ++row) {
        const double move = x->values[row] - x->values[row - 1];
        const double prediction =
            (v->values[row] + v->values[row - 1]) / 2 * (recording.times[row] - recording.times[row - 1]);
        if (std::isnan(move * prediction)) continue;
        moved += move * move;
        predicted += prediction * prediction;
        product += move * prediction;
        ++steps;
      }
    }
    const double ratio = predicted / product;
    const bool follows = steps >= 10 && product > kLeastCorrelation * std::sqrt(moved * predicted);
    if (!follows || (ratio < kMostMismatch && ratio > 1 / kMostMismatch)) continue;
    return BadInput(
        {.file = recording.name, .key = v->name},
        fmt::format("it is {0:.3g} times the rate at which {1} changes, so {1}, {2} or the time is not in the "
                    "plant's unit; give their units, as in --unit {1}=deg",
                    ratio, x->name, v->name));
  }
  return absl::OkStatus();
}

}  // namespace understudy::recording
