// A primal active-set method without branches, so that each SIMD lane can follow its own path:
//
//   minimise g'd + d'H d / 2   subject to   lower <= d <= upper.
//
// The caller alternates SolveFace and Move until no lane's solution is pending. Every move lowers the objective or
// fixes one more variable, so the method ends even where H is almost singular.
#pragma once

#include <span>

#include "symbolic/matrix.h"

namespace understudy::planning {

using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;

struct BoxQp {
  Exprs gradient;
  ExprMatrix hessian;
  Exprs lower;  // A missing limit is the number -infinity, and costs nothing.
  Exprs upper;
  Expr negligible;  // A decrease of the objective too small to free a variable for.
};

// H = L D L' on the free variables, with a unit diagonal in L. A fixed variable's pivot counts as infinite, which
// drops it from every solve.
struct Factorisation {
  static Factorisation Variables(symbolic::Graph& graph, size_t size);
  Exprs Flat() const;

  // Backward(Scale(Forward(b))) = -H^-1 b
  Exprs Forward(std::span<const Expr> b) const;
  Exprs Scale(Exprs y) const;
  Exprs Backward(Exprs y) const;

  ExprMatrix lower;
  Exprs negated_inverse_pivots;
};

// A feasible point, and which variables may move. The others lie on a limit.
struct WorkingSet {
  Exprs Flat() const;

  Exprs point;
  Exprs free;
};

struct FaceSolution {
  static FaceSolution Variables(symbolic::Graph& graph, size_t size);
  Exprs Flat() const;

  Expr pending;    // Whether this is not yet the solution of the whole problem.
  Expr convex;     // Whether H is positive definite on the free variables. If not, nothing else here is of use.
  Exprs point;     // The minimum over the free variables, whatever their limits.
  Exprs gradient;  // At that point.
  Factorisation factor;
};

// Faces to solve before giving up, which only round-off can bring about.
inline int MostRounds(int size) { return (4 * size) + 4; }

// Starts at zero, with the variables fixed that already lie on a limit.
WorkingSet FirstWorkingSet(const BoxQp& qp);
// The same, but with the variables fixed or freed that a similar problem had to fix or free, to end with `its_last`. A
// set of zeros stands for no such problem.
WorkingSet FirstWorkingSet(const BoxQp& qp, const BoxQp& similar, const WorkingSet& its_last);
FaceSolution SolveFace(const BoxQp& qp, const WorkingSet& set);
// Leaves the set as it is unless `face` is pending.
WorkingSet Move(const BoxQp& qp, const WorkingSet& set, const FaceSolution& face);

}  // namespace understudy::planning
