#include "identification/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace understudy::identification {

Spectrum Decompose(const Matrix& symmetric) {
  if (symmetric.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Matrix SolveDamped(const Matrix& a, const Matrix& b, double ridge) {
  const Vector scale = (a.diagonal().array() > 0).select(a.diagonal().array().rsqrt(), 0);
  Eigen::MatrixXd scaled = scale.asDiagonal() * a * scale.asDiagonal();
  scaled.diagonal().setConstant(1 + ridge);
  Eigen::MatrixXd solution = scale.asDiagonal() * b;
  if (a.size() > 0) Eigen::LDLT<Eigen::Ref<Eigen::MatrixXd>>(scaled).solveInPlace(solution);
  return scale.asDiagonal() * solution;
}

}  // namespace understudy::identification
