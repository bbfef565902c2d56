#include "planning/riccati.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "symbolic/derivatives.h"
#include "symbolic/loops.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;
using symbolic::Join;

// A symmetric product is made in strips of this many columns, each down to its last column's diagonal entry.
constexpr size_t kColumnsInStrip = 16;

// Calls `use` with each column's number and what `function` makes of it. That gets the column, and how many columns
// there are up to the end of its strip.
void ForEachInStrips(std::span<const Exprs> columns, const std::function<Exprs(const Exprs&, size_t)>& function,
                     const std::function<void(size_t, const Exprs&)>& use) {
  const size_t strips = (columns.size() + kColumnsInStrip - 1) / kColumnsInStrip;
  for (size_t strip = 0, next = 0; strip < strips; ++strip) {
    const size_t end = columns.size() * (strip + 1) / strips;
    const auto in_strip = [&](const Exprs& column) { return function(column, end); };
    for (const Exprs& result : symbolic::Map(columns.subspan(next, end - next), in_strip)) use(next++, result);
  }
}

Exprs DotsWith(std::span<const Exprs> rows, const Exprs& vector) {
  return symbolic::Dots(std::vector<std::span<const Expr>>(rows.begin(), rows.end()), vector);
}

// Adds M'v and M'V M. Each entry is summed over the sparser of its two columns, and each column of V M is used up as
// soon as it is made, while it is still in registers.
void AddPullback(const ExprMatrix& map, const Exprs& gradient, const ExprMatrix& hessian, Quadratic& sum) {
  std::vector<int> order(map.cols());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int j) {
    return std::pair(std::ranges::count_if(map.Column(j), [](Expr entry) { return !entry.Is(0); }), j);
  });
  std::vector<Exprs> columns;
  for (const int j : order) columns.push_back(map.Column(j));
  const auto pull_back = [&](const Exprs& column, size_t end) {
    return Join({Exprs{Dot(column, gradient)}, DotsWith(std::span(columns).first(end), Product(hessian, column))});
  };
  ForEachInStrips(columns, pull_back, [&](size_t place, const Exprs& pulled) {
    const int j = order[place];
    sum.gradient[j] += pulled[0];
    for (size_t i = 0; i <= place; ++i) sum.hessian.SetSymmetric(order[i], j, sum.hessian(order[i], j) + pulled[1 + i]);
  });
}

}  // namespace

Quadratic Quadratic::Variables(symbolic::Graph& graph, size_t size) {
  return {graph.Variables(size), ExprMatrix::Symmetric(size, graph.Variables(size * (size + 1) / 2))};
}

Exprs Quadratic::Flat() const { return symbolic::Join({gradient, hessian.Lower()}); }

Quadratic Expand(const Quadratic& cost, const ExprMatrix& dynamics, const std::vector<NoiseColumn>& noise,
                 const Quadratic& next_value) {
  Quadratic sum = cost;
  for (const auto& [value, jacobian] : noise) {
    AddPullback(jacobian, Product(next_value.hessian, value), next_value.hessian, sum);
  }
  AddPullback(dynamics, next_value.gradient, next_value.hessian, sum);
  return sum;
}

Expr NoiseCost(const std::vector<Exprs>& noise, const ExprMatrix& next_hessian) {
  Expr sum;
  for (const Exprs& column : noise) sum = Dot(column, Product(next_hessian, column), sum);
  return sum / 2;
}

ExprMatrix NoiseCurvature(const std::vector<Exprs>& noise, const ExprMatrix& next_hessian, const Exprs& z) {
  Exprs values;
  Exprs pulls;
  for (const Exprs& column : noise) {
    values = Join({values, column});
    pulls = Join({pulls, Product(next_hessian, column)});
  }
  const Exprs held = z[0].graph()->Variables(pulls.size());
  return {z.size(), z.size(), symbolic::Substitute(symbolic::Hessian(Dot(held, values), z).entries(), held, pulls)};
}

Backup Minimise(const Quadratic& expansion, const Factorisation& factor, const Exprs& step) {
  const size_t m = step.size();
  const size_t n = expansion.gradient.size() - m;
  Backup backup{ExprMatrix(m, n), {Exprs(n), ExprMatrix(n, n)}};
  std::vector<Exprs> couplings;  // Columns of Q_ux.
  for (size_t j = 0; j < n; ++j) {
    couplings.push_back(Join({expansion.hessian.Row(j).subspan(n)}));
    backup.value.gradient[j] = Dot(couplings[j], step, expansion.gradient[j]);
  }
  const std::vector<Exprs> reduced =
      symbolic::Map(couplings, [&](const Exprs& column) { return factor.Forward(column); });
  const auto eliminate = [&](const Exprs& column, size_t end) {
    const Exprs scaled = factor.Scale(column);
    return Join({factor.Backward(scaled), DotsWith(std::span(reduced).first(end), scaled)});
  };
  ForEachInStrips(reduced, eliminate, [&](size_t j, const Exprs& results) {
    for (size_t i = 0; i < m; ++i) backup.gains(i, j) = results[i];
    for (size_t i = 0; i <= j; ++i) backup.value.hessian.SetSymmetric(i, j, expansion.hessian(i, j) + results[m + i]);
  });
  return backup;
}

Quadratic Follow(const Quadratic& expansion, const ExprMatrix& gains) {
  const int n = gains.cols();
  ExprMatrix closed_loop(n + gains.rows(), n);
  for (int j = 0; j < n; ++j) {
    closed_loop(j, j) = 1;
    for (int i = 0; i < gains.rows(); ++i) closed_loop(n + i, j) = gains(i, j);
  }
  Quadratic value{Exprs(n), ExprMatrix(n, n)};
  AddPullback(closed_loop, expansion.gradient, expansion.hessian, value);
  return value;
}

}  // namespace understudy::planning
