// Protocols and their steps as messages.
#pragma once

#include "simulation/episode.h"
#include "study/protocol.h"
#include "study/schedule.h"
#include "understudy/v1/studies.pb.h"
#include "understudy/v1/trials.pb.h"

namespace understudy::wire {

// What the protocol alone tells.
v1::Study DescribeStudy(const study::Protocol& protocol);
// Without its scenes and data.
v1::StudyResult DescribeResult(const study::Protocol& protocol);

// Empty outside the blocks, as in practice.
std::string ConditionName(const study::Protocol& protocol, const study::Step& step);

// Which trial of the protocol this step is.
v1::Trial DescribeTrial(const study::Protocol& protocol, const study::Step& step);
// Its assistance, for wire::Complete.
v1::TrialsOptions OptionsOfTrial(const study::Protocol& protocol, const study::Step& step);
void SetMeasures(const simulation::Episode& episode, double seconds, v1::Trial& trial);

// As its participant sees it, without its number.
v1::Step ShowStep(const study::Protocol& protocol, const study::Step& step);

}  // namespace understudy::wire
