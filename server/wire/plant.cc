#include "wire/plant.h"

#include <cmath>

#include "wire/common.h"

namespace understudy::wire {

google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Signal> signals) {
  google::protobuf::RepeatedPtrField<v1::Column> columns;
  for (const model::Signal& signal : signals) {
    v1::Column& column = *columns.Add();
    column.set_name(signal.name);
    column.set_unit(signal.unit);
    if (std::isfinite(signal.min)) column.set_min(signal.min);
    if (std::isfinite(signal.max)) column.set_max(signal.max);
    if (std::isfinite(signal.max_rate)) column.set_max_rate(signal.max_rate);
    column.set_periodic(signal.periodic);
  }
  return columns;
}

google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Measurement> measurements) {
  google::protobuf::RepeatedPtrField<v1::Column> columns;
  for (const model::Measurement& measurement : measurements) {
    v1::Column& column = *columns.Add();
    column.set_name(measurement.name);
    column.set_unit(measurement.unit);
    column.set_periodic(measurement.periodic);
    column.set_noise(measurement.noise);
  }
  return columns;
}

google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Formula> outputs) {
  google::protobuf::RepeatedPtrField<v1::Column> columns;
  for (const model::Formula& output : outputs) columns.Add()->set_name(output.name);
  return columns;
}

absl::StatusOr<v1::Plant> DescribePlant(const Source& file) {
  const absl::StatusOr<model::Plant> plant = model::ReadPlant(file);
  if (!plant.ok()) return plant.status();
  v1::Plant message;
  message.set_name(plant->name);
  message.set_description(plant->description);
  *message.mutable_states() = Columns(plant->states);
  *message.mutable_controls() = Columns(plant->controls);
  *message.mutable_outputs() = Columns(plant->outputs);
  *message.mutable_measurements() = Columns(plant->measurements);
  for (const model::Parameter& parameter : plant->parameters) {
    v1::Plant::Parameter& entry = *message.add_parameters();
    entry.set_name(parameter.name);
    entry.set_value(parameter.value);
  }
  message.set_noise_processes(static_cast<int>(plant->noise.size()));
  *message.mutable_file() = ToWire(file);
  return message;
}

}  // namespace understudy::wire
