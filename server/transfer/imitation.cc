#include "transfer/imitation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/names.h"
#include "planning/guess.h"

namespace understudy::transfer {
namespace {

constexpr int kMostWiringsTried = 100;

absl::Status DoesNotApply(const std::string& why) { return absl::FailedPreconditionError(why); }

bool IsLimited(const model::Signal& signal) {
  return std::isfinite(signal.max - signal.min) && signal.max > signal.min;
}

// The largest share of its range that any command which runs from zero, as an activation does, reaches anywhere.
double Peak(const model::Plant& plant, std::span<const Movement> movements) {
  double peak = 0;
  for (int i = 0; i < plant.controls.size(); ++i) {
    const model::Signal& control = plant.controls[i];
    if (!IsLimited(control) || control.min != 0) continue;
    for (const Movement& movement : movements) peak = std::max(peak, movement.controls.col(i).maxCoeff() / control.max);
  }
  return peak > 0 ? peak : 1;
}

Wiring Wire(const model::Plant& expert, const model::Plant& learner, const std::vector<int>& sources, double peak) {
  const Eigen::Index size = std::ssize(sources);
  Wiring wiring{sources, Vector::Ones(size), Vector::Zero(size)};
  for (int i = 0; i < size; ++i) {
    const model::Signal& from = expert.controls[sources[i]];
    const model::Signal& to = learner.controls[i];
    wiring.description += fmt::format("{}{} from {}", i == 0 ? "" : ", ", to.name, from.name);
    if (!IsLimited(from) || !IsLimited(to)) continue;
    wiring.gains[i] = (to.max - to.min) / (from.min == 0 ? peak * from.max : from.max - from.min);
    wiring.offsets[i] = to.min - (wiring.gains[i] * from.min);
  }
  if (peak < 1) wiring.description += ", scaled to the recorded peak";
  return wiring;
}

}  // namespace

absl::StatusOr<std::vector<Matrix>> ImitateFeatures(const model::Task& expert, const model::Task& learner,
                                                    const Joints& joints, std::span<const Movement> movements,
                                                    const Observer& observer) {
  if (joints.positions.empty()) return DoesNotApply("the plants share no position whose rate is another state");
  const Impedance source(expert, joints);
  const Impedance target(learner, joints);
  const double time_scale = learner.duration / expert.duration;
  const Vector first_guess =
      planning::Guesser(learner)
          .Controls(planning::ProblemFrom(learner, learner.starts.row(0)), planning::Attempt::kAsGiven)
          .row(0);
  std::vector<Matrix> commands;
  for (const Movement& movement : movements) {
    const int steps = static_cast<int>(movement.controls.rows());
    const double dt = movement.duration / steps;
    const auto no_equilibrium = [&](const model::Task& task, int step) {
      return DoesNotApply(fmt::format("{} has no equilibrium at {:.3g} s of demonstration {}", task.plant.name,
                                      step * dt, commands.size()));
    };
    std::vector<Features> wanted;
    double stiffness_scale = 0;
    for (int k = 0; k < steps; ++k) {
      wanted.push_back(source.At(RowOf(movement.states, k), RowOf(movement.controls, k), k * dt));
      if (!wanted[k].equilibrium.allFinite()) return no_equilibrium(expert, k);
      stiffness_scale += wanted[k].stiffness.norm() / steps;
    }
    Matrix controls(steps, first_guess.size());
    Vector positions(joints.positions.size());
    std::optional<Vector> matched = first_guess;
    for (int k = 0; k < steps; ++k) {
      if (observer && !observer({std::ssize(commands) + (1.0 * k / steps), 1.0 * std::ssize(movements), "imitating"})) {
        return absl::CancelledError("cancelled");
      }
      for (int i = 0; i < positions.size(); ++i) positions[i] = movement.states(k, source.positions()[i]);
      matched = target.Match(wanted[k], positions, k * dt * time_scale, stiffness_scale, *matched);
      if (!matched) return no_equilibrium(learner, k);
      controls.row(k) = *matched;
    }
    commands.push_back(std::move(controls));
  }
  return commands;
}

Matrix Wiring::Apply(const Matrix& controls) const {
  Matrix result(controls.rows(), gains.size());
  for (int i = 0; i < gains.size(); ++i) result.col(i) = offsets[i] + gains[i] * controls.col(sources[i]).array();
  return result;
}

absl::StatusOr<Wiring> ImitateCommands(const model::Plant& expert, const model::Plant& learner,
                                       std::span<const Movement> movements,
                                       const std::function<double(const Wiring&)>& cost) {
  const int size = static_cast<int>(learner.controls.size());
  if (expert.controls.size() != size) {
    return DoesNotApply(
        fmt::format("{} has {} controls and {} has {}", expert.name, expert.controls.size(), learner.name, size));
  }
  std::vector<int> sources;
  for (const model::Signal& control : learner.controls) sources.push_back(IndexOf(expert.controls, control.name));
  if (std::ranges::count(sources, -1) > 0) std::iota(sources.begin(), sources.end(), 0);

  const double peak = Peak(expert, movements);
  Wiring best = Wire(expert, learner, sources, peak);
  double least = INFINITY;
  int tried = 0;
  const auto improves = [&](const std::vector<int>& pairing) {
    const double before = least;
    for (const double scale : peak < 1 ? std::vector{peak, 1.0} : std::vector{1.0}) {
      Wiring wiring = Wire(expert, learner, pairing, scale);
      const double value = cost(wiring);
      ++tried;
      if (!(value < least)) continue;
      least = value;
      best = std::move(wiring);
    }
    return least < before;
  };
  improves(sources);
  // Swaps pairs of controls for as long as that helps.
  for (bool improved = true; std::exchange(improved, false);) {
    for (int gap = 1; gap < size; ++gap) {
      for (int i = 0; i + gap < size && tried < kMostWiringsTried; ++i) {
        sources = best.sources;
        std::swap(sources[i], sources[i + gap]);
        improved |= improves(sources);
      }
    }
  }
  return best;
}

Matrix Stretched(const Matrix& controls, int steps) {
  Matrix result(steps, controls.cols());
  for (Eigen::Index k = 0; k < steps; ++k) result.row(k) = controls.row((2 * k + 1) * controls.rows() / (2L * steps));
  return result;
}

}  // namespace understudy::transfer
