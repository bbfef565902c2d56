// Policies, and the options and results of cloning, to and from messages.
#pragma once

#include <absl/status/statusor.h>

#include "cloning/clone.h"
#include "understudy/v1/cloning.pb.h"

namespace understudy::wire {

cloning::Options FromWire(const v1::CloneOptions& message);
// Writes into the message the defaults that it leaves open, but for the number of obstacles.
void Complete(v1::CloneOptions& message);

v1::Policy::Score ToWire(const cloning::Score& score);

// All that is needed to fly it, and the request's options.
v1::Policy ToWire(const cloning::Policy& policy, const v1::CloneRequest& request, const model::Scene& scene);
// The message is the server's own, so its shapes need no checking.
cloning::Policy FromWire(const v1::Policy& message);

// Refuses a scene that the policy cannot fly.
absl::Status CheckFit(const v1::Policy& policy, const model::Scene& scene);

// NAME@REVISION.
std::string FullName(const v1::Policy& policy);

}  // namespace understudy::wire
