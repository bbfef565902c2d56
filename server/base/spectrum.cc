#include "base/spectrum.h"

#include <cmath>
#include <limits>

namespace understudy {

double LogRadius(Matrix matrix) {
  double log_radius = 0;
  for (int squaring = 0; squaring < 30; ++squaring) {
    const double norm = matrix.norm();
    if (!(norm > 0)) return -std::numeric_limits<double>::infinity();
    log_radius += std::ldexp(std::log(norm), -squaring);
    matrix /= norm;
    matrix = matrix.lazyProduct(matrix).eval();
  }
  return log_radius;
}

}  // namespace understudy
