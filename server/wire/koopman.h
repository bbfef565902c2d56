// Koopman models, to and from messages.
#pragma once

#include "koopman/koopman.h"
#include "understudy/v1/koopman.pb.h"

namespace understudy::wire {

koopman::Options FromWire(const v1::KoopmanRequest& request);
v1::KoopmanResult ToWire(const koopman::Model& model, const model::Plant& plant);

}  // namespace understudy::wire
