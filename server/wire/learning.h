// Options and results of learning and transfer.
#pragma once

#include "learning/learn.h"
#include "transfer/transfer.h"
#include "understudy/v1/learning.pb.h"

namespace understudy::wire {

absl::StatusOr<learning::LearnOptions> FromWire(const v1::LearnOptions& message);

v1::LearnResult ToWire(const model::Task& expert, const learning::LearnOptions& options,
                       const learning::Learnt& learnt);

// Without the plans and the learner's name.
v1::TransferResult ToWire(const transfer::Transferred& transferred);

}  // namespace understudy::wire
