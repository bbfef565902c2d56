#include "learning/likelihood.h"

#include <algorithm>
#include <cmath>

#include "base/least_squares.h"

namespace understudy::learning {
namespace {

using planning::Plan;
using planning::Problem;
using symbolic::LaneArray;

// As shares of a signal's spread.
constexpr double kLeastSensorNoise = 1e-5;  // About the accuracy of a converged plan.
constexpr double kStartDifference = 2e-3;
constexpr double kLeastDisturbance = 1e-7;

constexpr double kChance = 2;  // The deviance that a needless parameter can be expected to save.

// Over all demonstrations, for each column; 1 where it does not vary.
Vector Spreads(const Demonstrations& demonstrations, Matrix Demonstration::* signals) {
  const Eigen::Index columns = (demonstrations.trials[0].*signals).cols();
  Vector least = Vector::Constant(columns, model::kUnlimited);
  Vector most = -least;
  for (const Demonstration& demonstration : demonstrations.trials) {
    const Matrix& values = demonstration.*signals;
    for (Eigen::Index i = 0; i < values.size(); ++i) {
      least[i % columns] = std::min(least[i % columns], values.data()[i]);
      most[i % columns] = std::max(most[i % columns], values.data()[i]);
    }
  }
  return ((most - least).array() > 1e-9).select(most - least, 1);
}

// Multiplies or divides `value` by `factor` for as long as that lowers `cost`, whose value so far is `best`.
void Climb(double& value, double factor, double least, double& best, const std::function<double()>& cost) {
  for (const double by : {factor, 1 / factor}) {
    bool moved = false;
    while (value * by >= least) {
      const double before = std::exchange(value, value * by);
      const double tried = cost();
      if (!(tried < best - 0.05)) {
        value = before;
        break;
      }
      best = tried;
      moved = true;
    }
    if (moved) return;
  }
}

void TryEach(double& value, std::initializer_list<double> options, double& best, const std::function<double()>& cost) {
  for (const double option : options) {
    const double before = std::exchange(value, option);
    const double tried = option == before ? best : cost();
    // A change must earn more than chance would give it, except back to no noise at all.
    if (tried < best + (option == 0 ? 0 : -kChance)) {
      best = tried;
    } else {
      value = before;
    }
  }
}

}  // namespace

Vector LocalModel::StartStep(size_t demonstration, const Vector& step) const {
  const Matrix& response = start_responses[demonstration];
  return -response.col(0) - response.rightCols(step.size()).lazyProduct(step);
}

Likelihood::Likelihood(const Lesson& lesson, const std::shared_ptr<const symbolic::Program>& whitener)
    : lesson_(lesson),
      state_spreads_(Spreads(lesson.demonstrations, &Demonstration::states)),
      channel_spreads_(Spreads(lesson.demonstrations, &Demonstration::measured)),
      variability_{.sensors = 0.01 * channel_spreads_} {
  for (const std::vector<size_t>& equal : lesson.demonstrations.ByLength()) {
    for (auto first = equal.begin(); first != equal.end();) {
      const auto last = first + std::min<ptrdiff_t>(whitener->lanes(), equal.end() - first);
      groups_.emplace_back(whitener, lesson.demonstrations, std::vector(first, last), state_spreads_);
      first = last;
    }
  }
}

void Likelihood::Load(const Estimate& estimate) {
  for (Whitener& group : groups_) {
    int lane = 0;
    for (const size_t i : group.members()) group.Load(lane++, estimate.problems[i], estimate.plans[i]);
  }
}

void Likelihood::Linearise(const Estimate& estimate) {
  Load(estimate);
  for (Whitener& group : groups_) {
    int lane = 0;
    for (const size_t i : group.members()) group.LoadFeedback(lane++, estimate.plans[i]);
    group.Linearise(variability_);
    group.Tune(variability_);
  }
}

double Likelihood::Calibrate(const Estimate& estimate, Disturbance disturbance) {
  std::vector<double*> sizes;
  if (disturbance != Disturbance::kNone) {
    if (!lesson_.task.plant.noise.empty()) sizes.push_back(&variability_.own);
    sizes.push_back(disturbance == Disturbance::kPush ? &variability_.push : &variability_.motor);
  }
  Linearise(estimate);
  const double deviance = FitVariability(sizes);
  Linearise(estimate);
  return deviance;
}

// Feedback hides noise, so the other choice is tried with the sizes that suit it. A share of the feedback is not on
// offer: it would mimic clipped commands, and bias the weights.
void Likelihood::TryOtherFeedback(std::span<double* const> disturbances, double& best,
                                  const std::function<double()>& deviance) {
  const Variability before = variability_;
  variability_.feedback = !before.feedback;
  double tried = deviance();
  for (double* size : disturbances) Climb(*size, 1.3, kLeastDisturbance, tried, deviance);
  // Starts that were fitted to the disturbances flatter the open loop, a little for each demonstration.
  const double handicap = kChance * static_cast<double>(lesson_.demonstrations.trials.size());
  if (tried < best + (before.feedback ? -handicap : handicap)) {
    best = tried;
  } else {
    variability_ = before;
  }
}

// By coordinate search, since each value costs microseconds, and a disturbance's best size is often none.
double Likelihood::FitVariability(std::span<double* const> disturbances) {
  double linearised_for = variability_.motor;
  const std::function<double()> deviance = [&] {
    const bool relinearise = std::exchange(linearised_for, variability_.motor) != variability_.motor;
    double sum = 0;
    for (Whitener& group : groups_) {
      if (relinearise) group.Linearise(variability_);
      sum += group.Tune(variability_);
      const LaneArray errors = group.Errors();
      sum += group.Dot(errors, errors).sum();
    }
    return std::isnan(sum) ? model::kUnlimited : sum;
  };
  double best = deviance();
  for (const double factor : {4.0, 1.7, 1.2, 1.05}) {
    for (int c = 0; c < channel_spreads_.size(); ++c) {
      Climb(variability_.sensors[c], factor, kLeastSensorNoise * channel_spreads_[c], best, deviance);
    }
    for (double* size : disturbances) {
      if (factor > 1.5) TryEach(*size, {0, 1e-4, 1e-3, 1e-2, 1e-1, 1}, best, deviance);
      Climb(*size, factor, kLeastDisturbance, best, deviance);
    }
    if (factor > 1.5 && variability_.disturbed()) TryOtherFeedback(disturbances, best, deviance);
  }
  return best;
}

Vector Likelihood::Misfits(const Estimate& estimate) {
  Load(estimate);
  Vector misfits(estimate.plans.size());
  for (const Whitener& group : groups_) {
    const LaneArray errors = group.Errors();
    misfits(group.members()) = group.Dot(errors, errors);
  }
  for (int i = 0; i < misfits.size(); ++i) {
    if (estimate.plans[i].stop == planning::Stop::kNotFinite || std::isnan(misfits[i])) misfits[i] = model::kUnlimited;
  }
  return misfits;
}

// The errors' slopes by each state of the start, the errors themselves, and their slopes by each weight's coordinate.
std::vector<LaneArray> Likelihood::Columns(Whitener& group, const Estimate& estimate, const Coordinates& coordinates,
                                           double step, const planning::PlanOptions& options) {
  const Eigen::Index n = state_spreads_.size();
  const Eigen::Index columns = n + estimate.weights.size();
  std::vector<Problem> problems;
  std::vector<double> differences;
  for (const size_t i : group.members()) {
    for (int column = 0; column < columns; ++column) {
      Problem problem = estimate.problems[i];
      if (column < n) {
        const model::Signal& state = lesson_.task.plant.states[column];
        const double inwards = state.max - problem.start[column] < problem.start[column] - state.min ? -1 : 1;
        problem.start[column] += differences.emplace_back(inwards * kStartDifference * state_spreads_[column]);
      } else {
        problem.weights = coordinates.Moved(differences.emplace_back(step) * Vector::Unit(columns - n, column - n));
      }
      problems.push_back(WarmStarted(std::move(problem), estimate.plans[i]));
    }
  }
  const std::vector<Plan> plans = lesson_.replanner.Solve(problems, options);
  LaneArray errors = group.Errors();
  std::vector<LaneArray> slopes;
  Vector steps(group.members().size());
  for (int column = 0; column < columns; ++column) {
    for (int lane = 0; lane < steps.size(); ++lane) {
      const size_t k = (lane * columns) + column;
      group.Load(lane, problems[k], plans[k]);
      steps[lane] = plans[k].stop == planning::Stop::kNotFinite ? 0 : differences[k];
    }
    group.Difference(slopes.emplace_back(group.Errors()), errors, steps);
  }
  slopes.insert(slopes.begin() + n, std::move(errors));
  return slopes;
}

LocalModel Likelihood::Expand(const Estimate& estimate, const Coordinates& coordinates, double step,
                              const planning::PlanOptions& options) {
  Load(estimate);
  const Eigen::Index n = state_spreads_.size();
  const Eigen::Index terms = estimate.weights.size();
  LocalModel model{.hessian = Matrix::Zero(terms, terms),
                   .gradients = Matrix(estimate.plans.size(), terms),
                   .start_responses = std::vector<Matrix>(estimate.plans.size())};
  for (Whitener& group : groups_) {
    const std::vector<LaneArray> columns = Columns(group, estimate, coordinates, step, options);
    std::vector<Matrix> products(group.members().size(), Matrix(columns.size(), columns.size()));
    for (int a = 0; a < columns.size(); ++a) {
      for (int b = 0; b <= a; ++b) {
        const Vector sums = group.Dot(columns[a], columns[b]);
        for (int lane = 0; lane < sums.size(); ++lane) products[lane](a, b) = products[lane](b, a) = sums[lane];
      }
    }
    for (size_t lane = 0; lane < products.size(); ++lane) {
      // A start that the data do not show stays where it is.
      Matrix starts = products[lane].topLeftCorner(n, n);
      starts.diagonal() += state_spreads_.cwiseAbs2().cwiseInverse() + 1e-10 * starts.diagonal();
      const Matrix coupling = products[lane].topRightCorner(n, terms + 1);
      const Matrix response = SolvePositive(starts, coupling);
      const Matrix explained = coupling.transpose().lazyProduct(response);
      const Matrix reduced = products[lane].bottomRightCorner(terms + 1, terms + 1) - explained;
      const size_t i = group.members()[lane];
      model.hessian += reduced.bottomRightCorner(terms, terms);
      model.gradients.row(static_cast<Eigen::Index>(i)) = reduced.row(0).tail(terms);
      model.start_gain += explained(0, 0);
      model.start_responses[i] = response;
    }
  }
  return model;
}

}  // namespace understudy::learning
