// One step of the backward pass, written once on expressions so that the compiled code inherits the plant's sparsity.
//
// With z = (x, u), the cost to go from the next state is V(dx) = v'dx + dx'V dx / 2, and the step is
//
//   dx_next = F dz + sum_j (c_j + C_j dz) xi_j,   xi_j ~ N(0, 1).
//
// The expected cost of the step and all that follows is then q'dz + dz'Q dz / 2 + sum_j c_j'V c_j / 2, where
//
//   q = l_z + F'v + sum_j C_j'V c_j,   Q = l_zz + F'V F + sum_j C_j'V C_j      (Todorov and Li, 2005).
#pragma once

#include <vector>

#include "planning/box_qp.h"
#include "symbolic/matrix.h"

namespace understudy::planning {

// gradient'd + d'hessian d / 2
struct Quadratic {
  static Quadratic Variables(symbolic::Graph& graph, size_t size);
  // The slots that hold it in a buffer.
  Exprs Flat() const;

  Exprs gradient;
  ExprMatrix hessian;
};

struct NoiseColumn {
  Exprs value;          // c_j
  ExprMatrix jacobian;  // C_j
};

// q and Q.
Quadratic Expand(const Quadratic& cost, const ExprMatrix& dynamics, const std::vector<NoiseColumn>& noise,
                 const Quadratic& next_value);

// sum_j c_j'V c_j / 2
Expr NoiseCost(const std::vector<Exprs>& noise, const ExprMatrix& next_hessian);

// What Q leaves out of that cost's second derivatives by z, where a noise is not linear in it: sum_j (V c_j)'
// d2c_j/dz2.
ExprMatrix NoiseCurvature(const std::vector<Exprs>& noise, const ExprMatrix& next_hessian, const Exprs& z);

struct Backup {
  ExprMatrix gains;
  Quadratic value;
};

// The best gains on the free controls, given the factorised Q_uu and the step that solves the box QP.
Backup Minimise(const Quadratic& expansion, const Factorisation& factor, const Exprs& step);

// The cost to go under the given gains, whether or not they are the best.
Quadratic Follow(const Quadratic& expansion, const ExprMatrix& gains);

}  // namespace understudy::planning
