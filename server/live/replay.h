// Any episode from its record, as the frames of a flight or as a page of plots.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "store/reader.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

class Stages;

// `recording` is the one that the request names. It stops if `send` returns false.
absl::Status Replay(store::Reader& reader, Stages& stages, const v1::Recording& recording,
                    const v1::ReplayRequest& request, absl::FunctionRef<bool(const v1::ReplayPiece&)> send);

}  // namespace understudy::live
