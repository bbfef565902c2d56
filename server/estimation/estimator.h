// An extended Kalman filter in continuous time, with readings at any times. For
//
//   dx = f(x, u, t) dt + G dW,    y_i = h_i(x, u, t) + noise_i e_i,
//
// the state moves by Runge-Kutta steps, and over each, with A the slope of f at its middle, the covariance becomes
//
//   exp(A h) P exp(A h)' + integral of exp(A s) G G' exp(A s)' ds,
//
// both to fourth order. Readings are taken in one by one, in Joseph's form.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "estimation/linearisation.h"

namespace understudy::estimation {

// For one thread at a time. Nothing allocates once it is made.
class Estimator {
 public:
  explicit Estimator(Linearisation plant);

  // Forgets all readings. Each state is then taken to be within about WideSpread of `guess`.
  void Begin(std::span<const double> guess);
  // Goes on from an earlier estimate, and takes no next reading for a glitch.
  void Resume(const Vector& estimate, const Matrix& error);

  // Moves from `time` on by `seconds`, under one control.
  void Predict(double time, double seconds, std::span<const double> control);
  // A reading that is NaN is left out. So is one that is over five standard deviations from what was expected, as a
  // glitch. If that sensor's next is too, the equations are worse than their noise says, so the covariance first grows
  // until it is only two.
  void Correct(double time, std::span<const double> readings, std::span<const double> control);

  bool IsFinite() const { return state.allFinite() && covariance.allFinite(); }
  // Whether any sensor's last reading was that far off.
  bool IsSurprised() const { return std::ranges::count(surprised_, true) > 0; }
  double Spread(int index) const { return std::sqrt(covariance(index, index)); }
  Linearisation& plant() { return plant_; }

  Vector state;
  Matrix covariance;

 private:
  void Step(double time, double seconds, std::span<const double> control);
  void TakeIn(int index, double reading);
  void Widen(double factor, double doubt);

  Linearisation plant_;
  Vector wide_;
  bool guessing_ = true;         // No reading has been taken in.
  std::vector<bool> surprised_;  // For each sensor, by its last reading.
  Vector guess_;
  Vector point_;  // Where the plant was last evaluated.
  Vector sum_;
  Vector across_;
  Vector gain_;
  Matrix half_;  // The transition over half a step.
  Matrix work_;
};

// The distance between the state's limits; half a turn if it is periodic; or else one of its unit.
double WideSpread(const model::Signal& state);

}  // namespace understudy::estimation
