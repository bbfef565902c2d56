// The options and results of simulated episodes, to and from messages.
#pragma once

#include "assist/methods.h"
#include "model/scene.h"
#include "simulation/episode.h"
#include "understudy/v1/trials.pb.h"

namespace understudy::wire {

struct Assistance {
  assist::Method method = assist::Method::kFilter;
  assist::MethodOptions options;
};
absl::StatusOr<Assistance> AssistanceOf(const v1::TrialsOptions& options);

// Checks the options, and writes into them the defaults and the rounded delay that they will run with.
absl::StatusOr<Assistance> Complete(v1::TrialsOptions& options, const model::Scene& scene);

// Of a simulation::Sketch's rows, after the time and the clearance.
google::protobuf::RepeatedPtrField<v1::Column> PathColumns(const model::Scene& scene);

// All but the episodes and their paths.
v1::TrialsResult DescribeTrials(const v1::TrialsRequest& request, const model::Scene& scene);

v1::TrialsResult::Episode ToWire(const simulation::Episode& episode, double decision_seconds);

}  // namespace understudy::wire
