// Feedback tables and executable plans, to and from messages.
#pragma once

#include "execution/executable.h"
#include "understudy/v1/execution.pb.h"

namespace understudy::wire {

// Reuses the message's memory.
void CopyToWire(const execution::FeedbackTable& table, v1::FeedbackTable& message);
void CopyToWire(const execution::LinearModels& models, v1::Observer& message);

v1::ExecutablePlan ToWire(const execution::PlannedExecution& execution, const planning::Plan& plain);
// Of a message that the server wrote itself, with no refusal.
execution::ExecutablePlan Stored(const v1::ExecutablePlan& message);

}  // namespace understudy::wire
