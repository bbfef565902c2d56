// The plant files that learning a Koopman model starts from and ends with.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>

#include "koopman/generator.h"
#include "recording/recording.h"

namespace understudy::koopman {

// A plant with no dynamics, whose signals are the named columns, with their units but radians for degrees.
// `with_limits` is for a recording that was imported for that plant: a control's limits are then the least and the most
// that it was, since nothing is known beyond them.
absl::StatusOr<Source> Outline(const recording::Recording& recording, std::span<const std::string> states,
                               std::span<const std::string> controls, bool with_limits);

// The file `outline`, from which `plant` was read, with a new name and description, and the generator as its dynamics
// and noise. The coefficients are parameters, so that a scene's model error and `identify` apply to them.
absl::StatusOr<Source> WritePlant(const Source& outline, const model::Plant& plant, const std::string& name,
                                  const std::string& description, const Basis& basis, const Generator& generator);

// Such as "-0.5*v + 2*u".
std::string Equation(const Basis& basis, const Selection& rate);

}  // namespace understudy::koopman
