// Unmeasured states that follow the controls alone, such as a servo's true angle or a muscle's activation.
//
// Such a state soon forgets its start, which the data then hardly show. Left free, a segment's start for it would take
// any value that mends some other error, and the fit would stall. So it gets a weak prior.
#pragma once

#include "identification/observations.h"
#include "identification/shooting.h"
#include "model/plant.h"

namespace understudy::identification {

// Replaces their first guesses by a simulation with these parameters, and sets their `start_weights`.
void GuessDrivenStates(Shooter& shooter, const model::Plant& plant, const Vector& parameters,
                       Observations& observations);

// Adds the prior to the cost and the grams, which have one block a segment.
void AddStartPrior(const Observations& observations, const Estimate& estimate, Residuals& residuals);

}  // namespace understudy::identification
