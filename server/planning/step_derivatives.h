// The derivatives of one step of a task, by its state and then its control, in as few operations as we know how.
#pragma once

#include "planning/equations.h"
#include "symbolic/matrix.h"

namespace understudy::planning {

symbolic::ExprMatrix StepJacobian(const Equations& eq);

// The second derivatives of costate . step. A Runge-Kutta step counts as one Euler step from its middle, which takes a
// fraction of the work and leaves the solution as it is.
symbolic::ExprMatrix StepCurvature(const Equations& eq, const Exprs& costate);

}  // namespace understudy::planning
