// Teaches the way back. Demonstrations show what to do where they went, but not after a small error, and those of an
// unsteady pilot even suggest that motion causes the control that caused it. So each tick is also learnt from states x'
// near its own, with the control u + K (x' - x). K is the time-varying linear-quadratic regulator along the episode,
// which weighs each state by how far full control moves it in the filter's time scale.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "assist/safeguard.h"
#include "cloning/demonstrations.h"
#include "cloning/samples.h"
#include "cloning/senses.h"
#include "simulation/normal_stream.h"

namespace understudy::cloning {

class Recovery {
 public:
  // Where a tick goes, if anywhere; how much it counts; and how much each of two states near it, if at all.
  struct Use {
    Samples* samples = nullptr;
    double own = 1;
    double near = 0;
  };

  // The standard deviations of x' - x, as shares of how far full control moves each state.
  struct Spread {
    double pose = 0;
    double motion = 0;
  };

  // The safeguard must outlive it.
  Recovery(const assist::Safeguard& guard, const Senses& senses, Spread spread, uint64_t seed);

  void Add(const Demonstration& episode, const std::function<Use(int tick)>& use_of);
  Samples NoSamples() const { return {eye_.size(), static_cast<size_t>(world_.rest_control().size())}; }

 private:
  // These four work in units of `sizes_`.
  void Linearise(const simulation::Tick& tick, std::span<const double> control);
  void StepBack();
  void FindWay(const Demonstration& episode, int tick);
  void AddNear(simulation::Tick tick, std::span<const double> control, double weight, Samples& samples);

  const simulation::World& world_;
  const int horizon_;  // Ticks in which the regulator settles.
  Eye eye_;
  simulation::NormalStream normal_;
  Vector sizes_;   // Of the states and then the controls.
  Vector spread_;  // Of each state, in its size. Zero for one that the regulator does not weigh.
  symbolic::LaneArray constants_, now_, inputs_;
  Matrix step_;  // [A B].
  Matrix value_;
  Matrix gain_;
  Vector way_;  // The direction in which the pose is going, or zero.
};

}  // namespace understudy::cloning
