#include "model/sensors.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/limits.h"
#include "model/scope.h"

namespace understudy::model {

bool ReadPeriodic(const Yaml& item) {
  const Yaml flag = item["periodic"];
  if (!flag.present() || flag.Choice({"false", "true"}) == 0) return false;
  if (item["min"].present() || item["max"].present()) flag.Fail("an angle that wraps cannot have a min or a max");
  if (item["unit"].Text().starts_with("deg") || item["unit"].Text() == "°") flag.Fail("the angle must be in radians");
  return true;
}

std::vector<Measurement> ReadMeasurements(const Yaml& list, const Plant& plant) {
  std::vector<Measurement> measurements;
  for (const Yaml& item : list.Items(kMaxMeasurements)) {
    item.AllowKeys({"name", "unit", "noise", "periodic"});
    Measurement measurement{.name = item.Required("name").Label(),
                            .unit = item["unit"].Label(),
                            .noise = item.Required("noise").Number(),
                            .periodic = ReadPeriodic(item)};
    const auto state = std::ranges::find(plant.states, measurement.name, &Signal::name);
    const auto output = std::ranges::find(plant.outputs, measurement.name, &Formula::name);
    if (state != plant.states.end()) {
      if (!measurement.unit.empty() && measurement.unit != state->unit) {
        item["unit"].Fail("a state is measured in its own unit; for another, measure an output that converts it");
      }
      measurement.value = state->symbol;
      measurement.unit = state->unit;
      measurement.periodic |= state->periodic;
    } else if (output != plant.outputs.end()) {
      measurement.value = output->value;
    } else {
      std::vector<std::string> names = NamesOf(plant.states);
      for (const Formula& other : plant.outputs) names.push_back(other.name);
      item["name"].Fail(
          fmt::format("'{}' is no state or output{}", measurement.name, Alternatives(measurement.name, names)));
    }
    if (measurement.noise <= 0) item["noise"].Fail("must be above zero; for an encoder, it is one count / sqrt(12)");
    if (std::ranges::count(measurements, measurement.name, &Measurement::name) > 0) {
      item["name"].Fail(fmt::format("'{}' is measured twice; give a second sensor an output", measurement.name));
    }
    measurements.push_back(std::move(measurement));
  }
  return measurements;
}

}  // namespace understudy::model
