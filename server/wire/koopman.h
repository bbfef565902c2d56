// Koopman models, to and from messages, and their report.
#pragma once

#include "koopman/koopman.h"
#include "understudy/v1/koopman.pb.h"
#include "wire/report.h"

namespace understudy::wire {

koopman::Options FromWire(const v1::KoopmanRequest& request);
v1::KoopmanResult ToWire(const koopman::Model& model, const model::Plant& plant);

std::unique_ptr<Reporter> MakeKoopmanReporter(const Reporter::Wanted& wanted);

}  // namespace understudy::wire
