// Says how well an estimate reproduces the demonstrations, and what should make a user wary of it.
#pragma once

#include "learning/estimate.h"

namespace understudy::learning {

// Moves the estimate into `learnt`, whose `fits` must have their size.
void Review(const Lesson& lesson, Estimate estimate, Learnt& learnt);

}  // namespace understudy::learning
