// A planned movement as the frames of a flight.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "store/database.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

// Of the request's `job`, in a scene with nothing else in it. Stops once `send` returns false.
absl::Status ReplayPlan(store::Database& database, const v1::ReplayRequest& request,
                        absl::FunctionRef<bool(const v1::ReplayPiece&)> send);

}  // namespace understudy::live
