#include "symbolic/matrix.h"

namespace understudy::symbolic {

ExprMatrix ExprMatrix::Symmetric(size_t size, std::span<const Expr> lower) {
  ExprMatrix matrix(size, size);
  auto next = lower.begin();
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) matrix.SetSymmetric(i, j, *next++);
  }
  return matrix;
}

Exprs ExprMatrix::Column(size_t col) const {
  Exprs column(rows_);
  for (size_t i = 0; i < rows_; ++i) column[i] = (*this)(i, col);
  return column;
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

}  // namespace understudy::symbolic
