#include "planning/box_qp.h"

#include <cmath>

#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;
using symbolic::Join;

bool Exists(Expr limit) { return !limit.is_constant() || std::isfinite(limit.value()); }
bool IsLimited(const BoxQp& qp, size_t i) { return Exists(qp.lower[i]) || Exists(qp.upper[i]); }

Expr Below(Expr value, Expr lower) { return Exists(lower) ? value < lower : 0; }
Expr Above(Expr value, Expr upper) { return Exists(upper) ? value > upper : 0; }
Expr Outside(const BoxQp& qp, size_t i, Expr value) { return Below(value, qp.lower[i]) | Above(value, qp.upper[i]); }
Expr AtLower(const BoxQp& qp, size_t i, Expr value) { return Exists(qp.lower[i]) ? !(value > qp.lower[i]) : 0; }
Expr AtUpper(const BoxQp& qp, size_t i, Expr value) { return Exists(qp.upper[i]) ? !(value < qp.upper[i]) : 0; }

Expr Project(const BoxQp& qp, size_t i, Expr value) {
  if (Exists(qp.lower[i])) value = Max(qp.lower[i], value);
  return Exists(qp.upper[i]) ? Min(qp.upper[i], value) : value;
}

Exprs GradientAt(const BoxQp& qp, const Exprs& point) {
  Exprs gradient = qp.gradient;
  for (size_t i = 0; i < point.size(); ++i) gradient[i] = Dot(qp.hessian.Row(i), point, gradient[i]);
  return gradient;
}

Expr Objective(const BoxQp& qp, const Exprs& point) {
  Expr sum;
  for (size_t i = 0; i < point.size(); ++i) {
    sum += point[i] * Dot(qp.hessian.Row(i).first(i), point, qp.gradient[i] + qp.hessian(i, i) / 2 * point[i]);
  }
  return sum;
}

// Whether a fixed variable would gain by leaving its limit.
Expr WantsRelease(const BoxQp& qp, size_t i, Expr point, Expr gradient) {
  const Expr inward = Select(gradient < 0, !AtUpper(qp, i, point), !AtLower(qp, i, point));
  return inward & (gradient * gradient > qp.negligible * qp.hessian(i, i));
}

Expr IsFree(const BoxQp& qp, const WorkingSet& set, size_t i) { return IsLimited(qp, i) ? set.free[i] : 1; }

}  // namespace

Factorisation Factorisation::Variables(symbolic::Graph& graph, size_t size) {
  Factorisation factor{ExprMatrix(size, size), graph.Variables(size)};
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j < i; ++j) factor.lower(i, j) = graph.Variable();
  }
  return factor;
}

Exprs Factorisation::Flat() const {
  Exprs flat = negated_inverse_pivots;
  for (int i = 0; i < lower.rows(); ++i) flat = Join({flat, lower.Row(i).first(i)});
  return flat;
}

Exprs Factorisation::Forward(std::span<const Expr> b) const {
  Exprs y(b.begin(), b.end());
  for (size_t i = 0; i < y.size(); ++i) {
    for (size_t j = 0; j < i; ++j) y[i] -= lower(i, j) * y[j];
  }
  return y;
}

Exprs Factorisation::Scale(Exprs y) const {
  for (size_t i = 0; i < y.size(); ++i) y[i] *= negated_inverse_pivots[i];
  return y;
}

Exprs Factorisation::Backward(Exprs y) const {
  for (size_t i = y.size(); i-- > 0;) {
    for (size_t j = y.size(); --j > i;) y[i] -= lower(j, i) * y[j];
  }
  return y;
}

Exprs WorkingSet::Flat() const { return Join({point, free}); }

FaceSolution FaceSolution::Variables(symbolic::Graph& graph, size_t size) {
  return {graph.Variable(), graph.Variable(), graph.Variables(size), graph.Variables(size),
          Factorisation::Variables(graph, size)};
}

Exprs FaceSolution::Flat() const { return Join({Exprs{pending, convex}, point, gradient, factor.Flat()}); }

WorkingSet FirstWorkingSet(const BoxQp& qp) {
  WorkingSet set{Exprs(qp.gradient.size()), {}};
  for (size_t i = 0; i < set.point.size(); ++i) set.free.push_back(!(AtLower(qp, i, 0) | AtUpper(qp, i, 0)));
  return set;
}

WorkingSet FirstWorkingSet(const BoxQp& qp, const BoxQp& similar, const WorkingSet& its_last) {
  WorkingSet set = FirstWorkingSet(qp);
  for (size_t i = 0; i < set.point.size(); ++i) {
    if (!IsLimited(qp, i)) continue;
    const Expr to_limit = Select(its_last.free[i], 0, its_last.point[i]);
    const Expr lowered = Exists(qp.lower[i]) ? to_limit < 0 : 0;
    const Expr raised = Exists(qp.upper[i]) ? to_limit > 0 : 0;
    const Expr released = its_last.free[i] & (AtLower(similar, i, 0) | AtUpper(similar, i, 0));
    set.point[i] = Select(lowered, qp.lower[i], Select(raised, qp.upper[i], 0));
    set.free[i] = (set.free[i] | released) & !(lowered | raised);
  }
  return set;
}

FaceSolution SolveFace(const BoxQp& qp, const WorkingSet& set) {
  const size_t m = qp.gradient.size();
  FaceSolution face{0, 1, set.point, {}, {ExprMatrix(m, m), Exprs(m)}};
  ExprMatrix rest = qp.hessian;
  for (size_t j = 0; j < m; ++j) {
    const Expr free = IsFree(qp, set, j);
    face.convex = face.convex & (!free | (rest(j, j) > 0));
    const Expr negated_inverse = Select(free, -1 / rest(j, j), 0);
    face.factor.negated_inverse_pivots[j] = negated_inverse;
    for (size_t i = j + 1; i < m; ++i) {
      face.factor.lower(i, j) = -(rest(i, j) * negated_inverse);
      for (size_t k = j + 1; k <= i; ++k) rest(i, k) -= face.factor.lower(i, j) * rest(k, j);
    }
  }
  const Exprs newton = face.factor.Backward(face.factor.Scale(face.factor.Forward(GradientAt(qp, set.point))));
  for (size_t i = 0; i < m; ++i) face.point[i] += newton[i];
  face.gradient = GradientAt(qp, face.point);
  for (size_t i = 0; i < m; ++i) {
    face.pending = face.pending | Select(IsFree(qp, set, i), Outside(qp, i, face.point[i]),
                                         WantsRelease(qp, i, face.point[i], face.gradient[i]));
  }
  face.pending = face.pending & face.convex;
  return face;
}

// Towards the face's minimum, either up to the first limit in the way or all the way and then projected into the box,
// whichever ends lower. If nothing is in the way, frees the variables that want it.
WorkingSet Move(const BoxQp& qp, const WorkingSet& set, const FaceSolution& face) {
  const size_t m = qp.gradient.size();
  Exprs projected(m);
  Exprs shares(m);
  Expr share = 1;
  Expr blocked = 0;
  for (size_t i = 0; i < m; ++i) {
    const Expr outside = Outside(qp, i, face.point[i]);
    projected[i] = Project(qp, i, face.point[i]);
    shares[i] = Select(outside, (projected[i] - set.point[i]) / (face.point[i] - set.point[i]), 2);
    share = Min(shares[i], share);
    blocked = blocked | outside;
  }
  Exprs truncated(m);
  for (size_t i = 0; i < m; ++i) {
    truncated[i] =
        Select(shares[i] > share, Project(qp, i, set.point[i] + share * (face.point[i] - set.point[i])), projected[i]);
  }
  const Expr project = m == 1 ? 1 : !blocked | (Objective(qp, projected) < Objective(qp, truncated));
  WorkingSet next = set;
  for (size_t i = 0; i < m; ++i) {
    next.point[i] = Select(face.pending, Select(project, projected[i], truncated[i]), set.point[i]);
    if (!IsLimited(qp, i)) continue;
    const Expr stays_free = Select(project, !Outside(qp, i, face.point[i]), shares[i] > share);
    const Expr released = !blocked & WantsRelease(qp, i, face.point[i], face.gradient[i]);
    next.free[i] = Select(face.pending, Select(set.free[i], stays_free, released), set.free[i]);
  }
  return next;
}

}  // namespace understudy::planning
