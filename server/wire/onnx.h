#pragma once

#include "understudy/v1/cloning.pb.h"

namespace understudy::wire {

// A stored policy as an ONNX model that holds its scaling and its controls' limits, with its names as metadata.
v1::Source ToOnnx(const v1::Policy& policy);

}  // namespace understudy::wire
