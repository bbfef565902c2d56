#include "symbolic/matrix.h"

#include <algorithm>
#include <vector>

#include "symbolic/loops.h"

namespace understudy::symbolic {
namespace {

constexpr size_t kSumsAtOnce = 4;

}  // namespace

ExprMatrix ExprMatrix::Symmetric(size_t size, std::span<const Expr> lower) {
  ExprMatrix matrix(size, size);
  auto next = lower.begin();
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) matrix.SetSymmetric(i, j, *next++);
  }
  return matrix;
}

ExprMatrix ExprMatrix::OfColumns(std::span<const Exprs> columns) {
  ExprMatrix matrix(columns[0].size(), columns.size());
  for (size_t i = 0; i < matrix.rows_; ++i) {
    for (size_t j = 0; j < matrix.cols_; ++j) matrix(i, j) = columns[j][i];
  }
  return matrix;
}

Exprs ExprMatrix::Column(size_t col) const {
  Exprs column(rows_);
  for (size_t i = 0; i < rows_; ++i) column[i] = (*this)(i, col);
  return column;
}

std::vector<Exprs> ExprMatrix::Columns() const {
  std::vector<Exprs> columns;
  for (size_t j = 0; j < cols_; ++j) columns.push_back(Column(j));
  return columns;
}

ExprMatrix ExprMatrix::Transposed() const {
  ExprMatrix transposed(cols_, rows_);
  for (size_t i = 0; i < rows_; ++i) {
    for (size_t j = 0; j < cols_; ++j) transposed(j, i) = (*this)(i, j);
  }
  return transposed;
}

Exprs ExprMatrix::Lower() const {
  Exprs lower;
  for (size_t i = 0; i < rows_; ++i) {
    for (size_t j = 0; j <= i; ++j) lower.push_back((*this)(i, j));
  }
  return lower;
}

void AddOuterProducts(const ExprMatrix& rows, std::span<const Expr> weights, ExprMatrix& sum) {
  for (int r = 0; r < rows.rows(); ++r) {
    for (int i = 0; i < rows.cols(); ++i) {
      const Expr scaled = weights[r] * rows(r, i);
      for (int j = 0; j <= i && !scaled.Is(0); ++j) sum.SetSymmetric(i, j, sum(i, j) + scaled * rows(r, j));
    }
  }
}

Expr Dot(std::span<const Expr> a, std::span<const Expr> b, Expr start) {
  for (const bool plain : {true, false}) {
    for (size_t i = 0; i < a.size(); ++i) {
      if ((a[i].Is(1) || b[i].Is(1)) == plain) start += a[i] * b[i];
    }
  }
  return start;
}

Exprs Dots(std::span<const std::span<const Expr>> rows, std::span<const Expr> b, Exprs starts) {
  starts.resize(rows.size());
  const size_t groups = (rows.size() + kSumsAtOnce - 1) / kSumsAtOnce;
  for (size_t group = 0; group < groups; ++group) {
    for (const bool plain : {true, false}) {
      for (size_t k = 0; k < rows[0].size(); ++k) {
        for (size_t i = rows.size() * group / groups; i < rows.size() * (group + 1) / groups; ++i) {
          if ((rows[i][k].Is(1) || b[k].Is(1)) == plain) starts[i] += rows[i][k] * b[k];
        }
      }
    }
  }
  return starts;
}

Exprs Product(const ExprMatrix& matrix, std::span<const Expr> b) {
  std::vector<std::span<const Expr>> rows;
  for (int i = 0; i < matrix.rows(); ++i) rows.push_back(matrix.Row(i));
  return Dots(rows, b);
}

ExprMatrix Product(const ExprMatrix& a, const ExprMatrix& b) {
  return ExprMatrix::OfColumns(Map(b.Columns(), [&](const Exprs& column) { return Product(a, column); }));
}

}  // namespace understudy::symbolic
