#pragma once

#include "base/matrix.h"

namespace understudy {

// The logarithm of the largest magnitude among the eigenvalues, by repeated squaring.
double LogRadius(Matrix matrix);

}  // namespace understudy
