// From a rough guess to the best simulation. Short segments forgive a poor guess, and long ones are precise, so a fit
// starts short and lengthens them. On the way it estimates each channel's noise and chooses the integration step.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "identification/least_squares.h"

namespace understudy::identification {

struct Fit {
  Estimate estimate;
  int length = 0;  // The most rows in a segment.
  bool finite = false;
  bool converged = false;
  bool unstable = false;  // Whether longer segments would multiply errors too much.
  double misfit = 0;      // The geometric mean of the channels' noise over their spread.
  double samples = 0;
  double persistence = 1;  // About how many consecutive residuals are worth one independent one.
  double drift = 0;        // How much worse longer segments have fitted, in standard deviations of chance.

  // Whether errors build up along a segment, as when noise disturbs the movement or the model is not quite right.
  bool Drifts() const { return drift > 2; }
  bool HasWhiteResiduals() const { return persistence < 1.25; }
  // Twice the logarithm of the likelihood ratio, against a fit to the same segments.
  double EvidenceOver(const Fit& other) const;
};

// The rows in a first segment: about the time in which the quickest channel changes by its spread.
int FirstLength(const Observations& observations);
// The fewest rows in which a segment's samples well outnumber its states.
int LeastLength(const Observations& observations);

// Cuts each record evenly into segments of at most `length` rows, which start from the record's guessed states.
std::vector<Segment> Cut(const Observations& observations, int length);

class Fitter {
 public:
  Fitter(Shooter& shooter, const Observations& observations, std::vector<Unknown> unknowns)
      : shooter_(shooter), observations_(observations), unknowns_(std::move(unknowns)) {}

  // Without an `integration`, it is RK4 with as many substeps as the noise calls for.
  Fit From(const Vector& parameters, const std::optional<Integration>& integration);

  // A file that a program wrote may be explained far better by one Euler or RK4 step a row than by the differential
  // equations. Returns that fit if so, and otherwise `accurate`.
  Fit TryCoarseSteps(Fit accurate);

  // The first segments, with a step at which `parameters` can be simulated.
  Fit Prepare(const Vector& parameters, const std::optional<Integration>& integration);

 private:
  enum class Care : uint8_t { kRough, kFinal };

  void Lengthen(Fit& fit);
  bool TryLength(Fit& fit, int length);
  Fit Recut(const Fit& fit, int length);
  void Settle(Fit& fit, Care care);
  bool Reweigh(const Residuals& residuals, Fit& fit) const;
  bool RefineStep(Fit& fit, double share_of_noise);

  Shooter& shooter_;
  const Observations& observations_;
  std::vector<Unknown> unknowns_;
  bool refines_ = false;
};

}  // namespace understudy::identification
