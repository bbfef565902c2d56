// The most likely weights: those whose plans, with chance variation about them, best explain the measured movements.
#pragma once

#include <memory>

#include "learning/estimate.h"
#include "learning/inverse_kkt.h"
#include "symbolic/program.h"

namespace understudy::learning {

// Adds the intervals, the sensors' noise, and any warning or failure to `learnt`,
// whose `fits` must have their size.
Estimate RunFit(const Lesson& lesson, const std::shared_ptr<const symbolic::Program>& whitener, const Adjoint& adjoint,
                const InverseKkt& kkt, Learnt& learnt);

}  // namespace understudy::learning
