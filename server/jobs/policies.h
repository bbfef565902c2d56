// The policies that requests name.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "model/scene.h"
#include "store/reader.h"
#include "understudy/v1/trials.pb.h"

namespace understudy::jobs {

// In any case of letters. No policy may have such a name.
bool IsSimulatedPilot(const std::string& name);

// With its network. Refuses one that cannot fly the scene.
absl::StatusOr<v1::Policy> FindPolicy(store::Reader& reader, const v1::PolicyChoice& choice, const model::Scene& scene);

// If the pilot is not a simulated one, copies the policy of that name into the request, and names its revision.
absl::Status PinPilot(store::Reader& reader, v1::TrialsRequest& request, const model::Scene& scene);

}  // namespace understudy::jobs
