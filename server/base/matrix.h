#pragma once

#include <Eigen/Core>
#include <span>

namespace understudy {

using Vector = Eigen::VectorXd;

// Row-major, so that a trajectory with one row a time step is laid out as files and messages hold it.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline std::span<const double> RowOf(const Matrix& matrix, Eigen::Index row) {
  return {matrix.data() + (row * matrix.cols()), static_cast<size_t>(matrix.cols())};
}
inline std::span<double> RowOf(Matrix& matrix, Eigen::Index row) {
  return {matrix.data() + (row * matrix.cols()), static_cast<size_t>(matrix.cols())};
}

}  // namespace understudy
