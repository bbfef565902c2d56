// A result of any kind of job as a series of events, each far below gRPC's default limit of 4 MiB.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>

#include "understudy/v1/jobs.pb.h"

namespace understudy::wire {

inline constexpr size_t kPieceBytes = 1 << 20;

// Emits at least one event, and the first is never a fragment. A large result is cut between the elements of the
// repeated messages in its top-level messages, such as `plan.plans`; what is too large even then goes in fragments.
void SplitResult(v1::JobResult result, absl::FunctionRef<void(v1::JobEvent)> emit);

class PieceJoiner {
 public:
  // The piece that this event holds or completes, if any.
  std::optional<v1::JobResult> Add(v1::JobEvent event);

 private:
  std::string pending_;
};

// Clears every field of the type Matrix or FeedbackTable.
void DropArrays(v1::JobResult& result);

}  // namespace understudy::wire
