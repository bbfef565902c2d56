#pragma once

#include <span>

#include "model/plant.h"
#include "understudy/v1/plants.pb.h"

namespace understudy::wire {

google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Signal> signals);
google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Measurement> measurements);
google::protobuf::RepeatedPtrField<v1::Column> Columns(std::span<const model::Formula> outputs);

// Reads a plant file, and gives it with all that the file itself tells.
absl::StatusOr<v1::Plant> DescribePlant(const Source& file);

}  // namespace understudy::wire
