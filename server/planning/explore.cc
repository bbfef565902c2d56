#include "planning/explore.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/stopwatch.h"
#include "planning/equations.h"

namespace understudy::planning {
namespace {

constexpr int kGuessesInRound = 4;
constexpr int kMostAutomaticGuesses = 1 + (4 * kGuessesInRound);
constexpr size_t kProblemsAtOnce = 64;  // Bounds the memory for plans that lose.
constexpr double kSameCost = 1e-6;      // Relative.
constexpr double kNearCost = 1e-3;
constexpr double kWildCost = 3;
constexpr int kMostSmoothIterations = 10;
constexpr int kMostShrinkings = 6;

// Whether the cost behaved like its quadratic model all the way.
bool WentSmoothly(const Plan& plan) {
  const auto misled = [](const Iteration& iteration) { return iteration.step < 1 || iteration.second_order; };
  return plan.converged() && plan.iterations() <= kMostSmoothIterations &&
         (plan.iterations() < 2 || std::none_of(plan.history.begin() + 1, plan.history.end() - 1, misled));
}

// A random curve for each control. Successive numbers vary its size and how often it turns.
Matrix Perturbation(const Matrix& controls, const model::Task& task, int number) {
  Matrix curves(controls.rows(), controls.cols());
  std::mt19937 random(number);
  const double amplitude = 2.0 / (1 << (number / 2 % 4));
  std::vector<double> knots(4 + (2 * (number % 5)));
  for (int i = 0; i < controls.cols(); ++i) {
    const model::Signal& signal = task.plant.controls[i];
    const bool limited = std::isfinite(signal.max - signal.min);
    const double span = limited ? Range(signal) : std::max(2.0, 2 * controls.col(i).cwiseAbs().maxCoeff());
    for (double& knot : knots) knot = amplitude * span * (std::ldexp(random(), -32) - 0.5);
    for (int k = 0; k < controls.rows(); ++k) {
      const double place = static_cast<double>(k * (knots.size() - 1)) / static_cast<double>(controls.rows());
      const auto before = static_cast<size_t>(place);
      curves(k, i) = std::lerp(knots[before], knots[before + 1], place - std::floor(place));
    }
  }
  return curves;
}

struct Rival {
  Problem problem;
  Matrix centre;       // Of the perturbation.
  double ceiling = 0;  // For the cost of its first roll-out.
};

class Explorer {
 public:
  Explorer(Solver& solver, const model::Task& task, const PlanOptions& options, const Observer& observer, size_t total)
      : solver_(solver),
        task_(task),
        options_(options),
        observer_(observer),
        progress_{0, static_cast<double>(total), "trying other guesses"} {}

  absl::Status Explore(std::span<const Problem> problems, std::span<Plan> plans, size_t done) {
    const bool automatic = options_.guesses == 0;
    const int limit = automatic ? kMostAutomaticGuesses : options_.guesses;
    std::vector<size_t> open;
    for (size_t i = 0; i < plans.size(); ++i) {
      const bool needless = automatic && problems[i].guess.size() > 0;
      if (!needless && plans[i].stop != Stop::kNotFinite) open.push_back(i);
    }
    for (int first = 1; first < limit && !open.empty() && Remaining() > absl::ZeroDuration();
         first += kGuessesInRound) {
      const int count = std::min(kGuessesInRound, limit - first);
      std::vector<Rival> rivals;
      for (const size_t i : open) {
        for (int number = first; number < first + count; ++number)
          rivals.push_back(Make(problems[i], plans[i], number));
      }
      progress_.done = static_cast<double>(done);
      absl::StatusOr<std::vector<Plan>> results = Race(rivals);
      if (!results.ok()) return results.status();
      std::vector<size_t> still_open;
      for (size_t place = 0; place < open.size(); ++place) {
        const bool convincing = Merge(plans[open[place]], std::span(*results).subspan(place * count, count));
        if (!automatic || !convincing || first > 1) still_open.push_back(open[place]);
      }
      open = std::move(still_open);
    }
    return absl::OkStatus();
  }

 private:
  absl::Duration Remaining() const { return options_.time_budget - absl::Seconds(stopwatch_.Seconds()); }

  // Alternately around the first guess and around the best plan so far.
  Rival Make(const Problem& problem, const Plan& best, int number) {
    Rival rival{problem, number % 2 == 0 ? best.controls : guesser_.Controls(problem, Attempt::kAsGiven)};
    rival.problem.guess = rival.centre + Perturbation(rival.centre, task_, number);
    rival.problem.guide = {};
    rival.problem.guess_is_close = false;
    if (best.converged()) rival.problem.bar = best.expected_cost - (kSameCost * std::abs(best.expected_cost));
    rival.ceiling = kWildCost * (std::abs(best.history.front().cost) + std::abs(best.cost));
    return rival;
  }

  absl::StatusOr<std::vector<Plan>> Solve(std::span<const Rival> rivals, int max_iterations) {
    std::vector<Problem> problems;
    for (const Rival& rival : rivals) problems.push_back(rival.problem);
    PlanOptions options = options_;
    options.time_budget = Remaining();
    options.max_iterations = max_iterations;
    return solver_.Solve(problems, options, [&](const Progress&) { return !observer_ || observer_(progress_); });
  }

  // First shrinks the perturbations that send the plant tumbling, from which a solve takes long and ends badly.
  absl::StatusOr<std::vector<Plan>> Race(std::span<Rival> rivals) {
    bool any_wild = true;
    for (int round = 0; any_wild && round < kMostShrinkings; ++round) {
      const absl::StatusOr<std::vector<Plan>> rollouts = Solve(rivals, 0);
      if (!rollouts.ok()) return rollouts.status();
      any_wild = false;
      for (size_t i = 0; i < rivals.size(); ++i) {
        if ((*rollouts)[i].cost <= rivals[i].ceiling) continue;
        rivals[i].problem.guess = rivals[i].centre + (rivals[i].problem.guess - rivals[i].centre) / 4;
        any_wild = true;
      }
    }
    return Solve(rivals, options_.max_iterations);
  }

  // Returns whether the plan looks like the best there is: no rival beat it, and either it came smoothly or every rival
  // ended near its cost.
  static bool Merge(Plan& best, std::span<Plan> rivals) {
    const int guesses = best.guesses + static_cast<int>(rivals.size());
    const bool smooth = WentSmoothly(best);
    bool convincing = true;
    for (Plan& rival : rivals) {
      const double lead = (best.expected_cost - rival.expected_cost) / std::abs(best.expected_cost);
      convincing &= (smooth || lead > -kNearCost) && lead < kSameCost;
      if (rival.converged() && (lead > kSameCost || !best.converged())) best = std::move(rival);
    }
    best.guesses = guesses;
    return convincing;
  }

  Solver& solver_;
  const model::Task& task_;
  const PlanOptions& options_;
  const Observer& observer_;
  Progress progress_;
  Guesser guesser_{task_};
  Stopwatch stopwatch_;
};

}  // namespace

absl::StatusOr<std::vector<Plan>> SolveAndExplore(Solver& solver, const model::Task& task,
                                                  std::span<const Problem> problems, const PlanOptions& options,
                                                  const Observer& observer) {
  const bool quick = options.guesses == 0 && options.tolerance > PlanOptions().tolerance;
  if (quick || options.guesses == 1 || task.plant.controls.empty()) return solver.Solve(problems, options, observer);
  Explorer explorer(solver, task, options, observer, problems.size());
  absl::StatusOr<std::vector<Plan>> plans = solver.Solve(problems, options, [&](const Progress& progress) {
    return !observer || observer({0, progress.total, progress.stage});
  });
  for (size_t first = 0; plans.ok() && first < problems.size(); first += kProblemsAtOnce) {
    const size_t count = std::min(kProblemsAtOnce, problems.size() - first);
    const absl::Status status =
        explorer.Explore(problems.subspan(first, count), std::span(*plans).subspan(first, count), first);
    if (!status.ok()) return status;
  }
  return plans;
}

}  // namespace understudy::planning
