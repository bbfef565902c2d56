#pragma once

#include <Eigen/Core>

namespace understudy {

using Vector = Eigen::VectorXd;

// Row-major, so that a trajectory with one row a time step is laid out as files and messages hold it.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace understudy
