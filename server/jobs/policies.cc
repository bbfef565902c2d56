#include "jobs/policies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "simulation/pilots.h"
#include "store/revisions.h"
#include "wire/cloning.h"

namespace understudy::jobs {

bool IsSimulatedPilot(const std::string& name) {
  return std::ranges::count(simulation::kPilotNames, absl::AsciiStrToLower(name)) > 0;
}

absl::StatusOr<v1::Policy> FindPolicy(store::Reader& reader, const v1::PolicyChoice& choice,
                                      const model::Scene& scene) {
  absl::StatusOr<v1::Policy> policy = store::Policies::Get(reader, choice.name(), choice.revision());
  if (absl::Status fit = policy.ok() ? wire::CheckFit(*policy, scene) : absl::OkStatus(); !fit.ok()) return fit;
  return policy;
}

absl::Status PinPilot(store::Reader& reader, v1::TrialsRequest& request, const model::Scene& scene) {
  request.clear_policy();
  std::string& pilot = *request.mutable_options()->mutable_pilot();
  if (IsSimulatedPilot(pilot)) {
    absl::AsciiStrToLower(&pilot);
    return simulation::CheckPilot(pilot, scene);
  }
  const size_t at = pilot.rfind('@');
  int revision = 0;
  const bool numbered = at != std::string::npos && absl::SimpleAtoi(pilot.substr(at + 1), &revision) && revision > 0;
  v1::PolicyChoice choice;
  choice.set_name(numbered ? pilot.substr(0, at) : pilot);
  choice.set_revision(numbered ? revision : 0);
  absl::StatusOr<v1::Policy> policy = FindPolicy(reader, choice, scene);
  if (absl::IsNotFound(policy.status())) {
    return BadInput({.key = "pilot"},
                    fmt::format("'{}' is not a pilot; choose from {}, or a policy: {}", pilot,
                                fmt::join(simulation::kPilotNames, ", "), std::string(policy.status().message())));
  }
  if (!policy.ok()) return policy.status();
  pilot = wire::FullName(*policy);
  *request.mutable_policy() = *std::move(policy);
  return absl::OkStatus();
}

}  // namespace understudy::jobs
