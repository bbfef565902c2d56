// Reads one recorded signal at any time, with or without its noise.
#pragma once

#include "base/matrix.h"

namespace understudy::learning {

class Signal {
 public:
  // At least one sample, at increasing times.
  Signal(Vector times, Vector values);

  // A parabola fitted to the samples within `half_width`, and to at least the nearest three.
  double At(double time, double half_width) const;
  // How far it is to the nearest sample.
  double Distance(double time) const;
  // A half width that removes most of the noise and little of the signal; zero if there is no noise to see.
  double SmoothingWidth() const;

 private:
  Eigen::Index Nearest(double time) const;

  Vector times_;
  Vector values_;
};

}  // namespace understudy::learning
