// Algorithm 1 of Howard, Mitrovic and Vijayakumar, after Syed, Bowling and Schapire. With v the mean cost terms scaled
// to unit length, k terms and M iterations, each iteration plans from every demonstration's start and sets
//
//   w_i <- w_i * beta^(alpha * (v_expert_i - v_plans_i)),   beta = 1 / (1 + sqrt(2 ln k / M)),
//
// then normalises w. The paper prints the opposite sign, which suits rewards and drives costs into a corner.
#pragma once

#include "learning/estimate.h"

namespace understudy::learning {

// Adds its warnings to `learnt`.
Estimate RunMwal(const Lesson& lesson, Learnt& learnt);

}  // namespace understudy::learning
