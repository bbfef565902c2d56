// Matrices of expressions. The order in which products are traced is that of the machine code, and zeros fold away by
// themselves.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "symbolic/expr.h"

namespace understudy::symbolic {

class ExprMatrix {
 public:
  ExprMatrix(size_t rows, size_t cols) : rows_(rows), cols_(cols), entries_(rows * cols) {}
  ExprMatrix(size_t rows, size_t cols, Exprs entries) : rows_(rows), cols_(cols), entries_(std::move(entries)) {}

  // The symmetric matrix whose lower triangle, row by row, is `lower`.
  static ExprMatrix Symmetric(size_t size, std::span<const Expr> lower);
  static ExprMatrix OfColumns(std::span<const Exprs> columns);

  int rows() const { return static_cast<int>(rows_); }
  int cols() const { return static_cast<int>(cols_); }
  Expr& operator()(size_t row, size_t col) { return entries_[(row * cols_) + col]; }
  Expr operator()(size_t row, size_t col) const { return entries_[(row * cols_) + col]; }
  void SetSymmetric(size_t i, size_t j, Expr value) { (*this)(i, j) = (*this)(j, i) = value; }

  const Exprs& entries() const { return entries_; }  // Row by row.
  std::span<const Expr> Row(size_t row) const { return std::span(entries_).subspan(row * cols_, cols_); }
  Exprs Column(size_t col) const;
  std::vector<Exprs> Columns() const;
  ExprMatrix Transposed() const;
  Exprs Lower() const;

 private:
  size_t rows_;
  size_t cols_;
  Exprs entries_;
};

// sum += sum_r weights_r row_r row_r'
void AddOuterProducts(const ExprMatrix& rows, std::span<const Expr> weights, ExprMatrix& sum);

// start + a . b. Terms that need no multiplication come first, so that all the others can be fused multiply-adds.
Expr Dot(std::span<const Expr> a, std::span<const Expr> b, Expr start = 0);

// The Dot of each of `rows` with b, from `starts` or zero. Several are summed side by side, so that the CPU loads each
// entry of b once for them all and need not wait for the last addition.
Exprs Dots(std::span<const std::span<const Expr>> rows, std::span<const Expr> b, Exprs starts = {});
Exprs Product(const ExprMatrix& matrix, std::span<const Expr> b);
// A large one is a loop, which cannot be differentiated.
ExprMatrix Product(const ExprMatrix& a, const ExprMatrix& b);

}  // namespace understudy::symbolic
