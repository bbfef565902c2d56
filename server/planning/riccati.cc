#include "planning/riccati.h"

#include <algorithm>
#include <numeric>

#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

using symbolic::Dot;

Exprs Product(const ExprMatrix& matrix, const Exprs& vector) {
  Exprs product(matrix.rows());
  for (int i = 0; i < matrix.rows(); ++i) product[i] = Dot(matrix.Row(i), vector);
  return product;
}

// Adds M'v and M'V M. Each entry is summed over the sparser of its two columns, and each column of V M is used up as
// soon as it is made, while it is still in registers.
void AddPullback(const ExprMatrix& map, const Exprs& gradient, const ExprMatrix& hessian, Quadratic& sum) {
  std::vector<Exprs> columns;
  for (int j = 0; j < map.cols(); ++j) columns.push_back(map.Column(j));
  std::vector<int> order(map.cols());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int j) {
    return std::pair(std::ranges::count_if(columns[j], [](Expr entry) { return !entry.Is(0); }), j);
  });
  for (size_t place = 0; place < order.size(); ++place) {
    const int j = order[place];
    sum.gradient[j] = Dot(columns[j], gradient, sum.gradient[j]);
    Exprs weighted(map.rows());
    for (int i = 0; i < map.rows(); ++i) weighted[i] = Dot(columns[j], hessian.Row(i));
    for (const int i : std::span(order).first(place + 1)) {
      sum.hessian.SetSymmetric(i, j, Dot(columns[i], weighted, sum.hessian(i, j)));
    }
  }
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

Backup Minimise(const Quadratic& expansion, const Factorisation& factor, const Exprs& step) {
  const size_t m = step.size();
  const size_t n = expansion.gradient.size() - m;
  Backup backup{ExprMatrix(m, n), {Exprs(n), ExprMatrix(n, n)}};
  std::vector<Exprs> reduced;  // Columns of L^-1 Q_ux.
  for (size_t j = 0; j < n; ++j) {
    const std::span<const Expr> coupling = expansion.hessian.Row(j).subspan(n);
    backup.value.gradient[j] = Dot(coupling, step, expansion.gradient[j]);
    reduced.push_back(factor.Forward(coupling));
    const Exprs scaled = factor.Scale(reduced[j]);
    for (size_t i = 0; i <= j; ++i) {
      backup.value.hessian.SetSymmetric(i, j, Dot(reduced[i], scaled, expansion.hessian(i, j)));
    }
    const Exprs gains = factor.Backward(scaled);
    for (size_t i = 0; i < m; ++i) backup.gains(i, j) = gains[i];
  }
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
