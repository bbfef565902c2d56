#pragma once

#include <Eigen/Core>
#include <span>

namespace understudy {

using Vector = Eigen::VectorXd;

// Row-major, so that a trajectory with one row a time step is laid out as files and messages hold it.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline std::span<const double> SpanOf(const Vector& vector) {
  return {vector.data(), static_cast<size_t>(vector.size())};
}
inline std::span<double> SpanOf(Vector& vector) { return {vector.data(), static_cast<size_t>(vector.size())}; }
void SpanOf(Vector&&) = delete;  // Such as the copy that a row or an expression converts to.

inline std::span<const double> RowOf(const Matrix& matrix, Eigen::Index row) {
  return {matrix.data() + (row * matrix.cols()), static_cast<size_t>(matrix.cols())};
}
inline std::span<double> RowOf(Matrix& matrix, Eigen::Index row) {
  return {matrix.data() + (row * matrix.cols()), static_cast<size_t>(matrix.cols())};
}

}  // namespace understudy
