// Derivatives as expressions in the same graph.
//
// Where a function has a kink, the derivative is one side's (min, max) or zero (abs). The square root's is huge but
// finite at zero, so that a term such as v * sqrt(v^2 + w^2) has its true derivative at rest and not 0 * infinity.
#pragma once

#include <span>

#include "symbolic/expr.h"
#include "symbolic/matrix.h"

namespace understudy::symbolic {

// One row for each function, one column for each variable.
ExprMatrix Jacobian(std::span<const Expr> functions, std::span<const Expr> variables);

Exprs Gradient(Expr function, std::span<const Expr> variables);

ExprMatrix Hessian(Expr function, std::span<const Expr> variables);

// A generalised Gauss-Newton Hessian, which is positive semidefinite everywhere. Each use of a scalar function
// phi(r) in the cost adds max(0, dcost/dphi * phi'') * grad(r) grad(r)'. The curvature of whatever is squared is
// left out, as is that of products.
ExprMatrix ConvexHessian(Expr cost, std::span<const Expr> variables);

}  // namespace understudy::symbolic
