// Identification's options and results, to and from messages.
#pragma once

#include "identification/identify.h"
#include "understudy/v1/identification.pb.h"

namespace understudy::wire {

identification::Options FromWire(const v1::IdentifyRequest& request);

v1::IdentifyResult ToWire(const identification::Identification& identification);
// Without the plant.
identification::Identification FromWire(const v1::IdentifyResult& result);

}  // namespace understudy::wire
