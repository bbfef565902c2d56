#include "planning/solver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <list>

#include "base/stopwatch.h"
#include "planning/search.h"

namespace understudy::planning {
namespace {

using Need = Search::Need;

// As a share of a backward pass. The pass that serves the most problems for its cost runs next.
constexpr double kRollOutCost = 0.3;

// A problem in progress, and the lanes that hold a copy of it.
struct Team {
  size_t problem;
  Attempt attempt;
  Search search;
  std::vector<int> lanes;
};

}  // namespace

class Solver::Batch {
 public:
  Batch(Solver& solver, std::span<const Problem> problems, const PlanOptions& options)
      : solver_(solver),
        passes_(solver.passes_),
        settings_(passes_.settings()),
        problems_(problems),
        options_(options),
        plans_(problems.size()),
        sums_(passes_.sums().slots()) {
    for (int lane = passes_.lanes(); lane-- > 0;) free_lanes_.push_back(lane);
    settings_.Broadcast(0, Setting::kNoise, options.ignore_noise ? 0 : 1);
  }

  absl::StatusOr<std::vector<Plan>> Run(const Observer& observer) {
    const Stopwatch stopwatch;
    const double budget = absl::ToDoubleSeconds(options_.time_budget);
    for (Fill(); !teams_.empty(); Fill()) {
      if (Waiting(Need::kRollout) >= kRollOutCost * Waiting(Need::kBackward)) {
        RollOut();
      } else {
        Backward();
      }
      out_of_time_ = std::isfinite(budget) && stopwatch.Seconds() > budget;
      Retire();
      if (Waiting(Need::kMultipliers) > 0) UpdateMultipliers();
      const auto done = static_cast<double>(next_problem_ - teams_.size());
      if (observer && !observer({done, static_cast<double>(problems_.size()), "planning"})) {
        return absl::CancelledError("cancelled");
      }
    }
    return std::move(plans_);
  }

 private:
  double Waiting(Need need) const {
    return static_cast<double>(std::ranges::count(teams_, need, [](const Team& team) { return team.search.need(); }));
  }

  void Begin(size_t index, Attempt attempt) {
    const int lane = free_lanes_.back();
    free_lanes_.pop_back();
    const Problem& problem = problems_[index];
    passes_.Load(lane, problem, solver_.guesser_.Controls(problem, attempt));
    const bool given_guide = attempt == Attempt::kAsGiven && problem.guide.size() > 0;
    if (given_guide) passes_.LoadGuide(lane, problem.guide);
    if (attempt == Attempt::kHeld) passes_.LoadGuide(lane, problem.start.transpose().replicate(solver_.steps_ + 1, 1));
    const bool guided = given_guide || attempt == Attempt::kHeld;
    const bool noisy = solver_.noisy_ && !options_.ignore_noise;
    teams_.push_back(
        {index, attempt, {options_, problem, solver_.steps_, passes_.constraints(), noisy, guided}, {lane}});
  }

  // Those that have yet to take their first trajectory, or that have it.
  std::vector<int> GuidedLanes(bool open_loop) const {
    std::vector<int> lanes;
    for (const Team& team : teams_) {
      if (team.search.guided() && team.search.open_loop() == open_loop) lanes.push_back(team.lanes.front());
    }
    return lanes;
  }

  void Fill() {
    while (!free_lanes_.empty() && next_problem_ < problems_.size()) Begin(next_problem_++, Attempt::kAsGiven);
  }

  void Configure() const {
    for (const Team& team : teams_) {
      const Search& search = team.search;
      int ahead = 0;
      for (const int lane : team.lanes) {
        settings_.at(Setting::kStepSize, lane) = search.StepSize(ahead++);
        settings_.at(Setting::kOpenLoop, lane) = search.open_loop() ? 1 : 0;
        settings_.at(Setting::kRegularisation, lane) = search.regularisation();
        settings_.at(Setting::kNegligible, lane) = search.negligible();
        settings_.at(Setting::kSecondOrder, lane) = search.second_order();
        settings_.at(Setting::kUpdate, lane) = search.need() == Need::kMultipliers ? 1 : 0;
        settings_.Set(0, Setting::kPenalties, lane, search.penalties());
      }
    }
  }

  void RollOut() {
    Configure();
    passes_.RollOut(GuidedLanes(/*open_loop=*/true));
    for (int lane = 0; lane < passes_.lanes(); ++lane) Take(lane, lane);
    bool any_accepted = false;
    for (Team& team : teams_) {
      const int source = Accepted(team);
      if (source >= 0) Recruit(team);
      for (const int lane : team.lanes) Take(lane, source);
      any_accepted |= source >= 0;
    }
    if (any_accepted) passes_.Commit();
  }

  // The lane whose roll-out the team accepts, or -1.
  int Accepted(Team& team) {
    const size_t terms = problems_[team.problem].weights.size();
    const size_t constraints = passes_.constraints();
    for (const int lane : team.lanes) {
      if (team.search.need() != Need::kRollout) break;
      passes_.sums().Get(0, 0, lane, sums_);
      const std::span<const double> sums = sums_;
      if (team.search.Judge(RolloutResult{std::isfinite(sums[Sum::kEndSize]), sums[Sum::kSurcharge],
                                          sums[Sum::kMovement], sums.subspan(Sum::kTerms, terms),
                                          sums.last(2 * constraints).first(constraints), sums.last(constraints)})) {
        return lane;
      }
    }
    return -1;
  }

  void Take(int lane, int source) const {
    settings_.at(Setting::kKeep, lane) = source < 0 ? 1 : 0;
    settings_.at(Setting::kSource, lane) = std::max(source, 0);
  }

  // Gives the team its share of the lanes that no problem is waiting for.
  void Recruit(Team& team) {
    if (next_problem_ < problems_.size() || team.search.need() == Need::kNothing || team.search.guided()) return;
    const size_t share = (passes_.lanes() + teams_.size() - 1) / teams_.size();
    while (!free_lanes_.empty() && team.lanes.size() < share) {
      passes_.Share(team.lanes.front(), free_lanes_.back());
      team.lanes.push_back(free_lanes_.back());
      free_lanes_.pop_back();
    }
  }

  // A team in the middle of its line search takes part too, and gets the same policy again.
  void Backward() {
    Configure();
    const symbolic::LaneArray& totals = passes_.totals();
    totals.Clear();
    bool any_second_order = false;
    for (const Team& team : teams_) {
      if (team.search.open_loop()) continue;
      for (const int lane : team.lanes) totals.at(Total::kSound, lane) = 1;
      any_second_order |= team.search.second_order() > 0;
    }
    passes_.Backward(any_second_order, GuidedLanes(/*open_loop=*/false),
                     teams_.size() == 1 ? teams_.front().lanes.front() : -1);
    for (Team& team : teams_) {
      if (team.search.need() != Need::kBackward) continue;
      const auto total = [&](int slot) { return totals.at(slot, team.lanes.front()); };
      team.search.Judge(BackwardResult{total(Total::kSound) != 0, total(Total::kSlope), total(Total::kCurvature),
                                       total(Total::kSurcharge), total(Total::kMovement)});
    }
  }

  void UpdateMultipliers() {
    Configure();
    passes_.UpdateMultipliers();
    for (Team& team : teams_) {
      if (team.search.need() == Need::kMultipliers) team.search.MultipliersUpdated();
    }
  }

  void Retire() {
    for (auto team = teams_.begin(); team != teams_.end();) {
      if (out_of_time_) team->search.RunOutOfTime();
      if (team->search.need() != Need::kNothing) {
        ++team;
        continue;
      }
      Plan plan;
      team->search.Report(plan);
      passes_.Unload(team->lanes.front(), team->search.has_gains(), plan);
      free_lanes_.insert(free_lanes_.end(), team->lanes.rbegin(), team->lanes.rend());
      const Attempt next = NextAttempt(*team, plan);
      if (next != Attempt::kNone) Begin(team->problem, next);
      Plan& kept = plans_[team->problem];
      if (team->attempt == Attempt::kAsGiven || IsBetter(plan, kept)) kept = std::move(plan);
      team = teams_.erase(team);
    }
  }

  Attempt NextAttempt(const Team& team, const Plan& plan) const {
    if (options_.max_iterations == 0 || team.attempt == Attempt::kMiddle) return Attempt::kNone;
    if (plan.stop == Stop::kNotFinite) {
      if (team.attempt == Attempt::kAsGiven && plan.iterations() == 0) return Attempt::kHeld;
      return team.attempt == Attempt::kNudged ? Attempt::kMiddle : Attempt::kNudged;
    }
    const bool never_moved = plan.converged() && plan.cost == plan.history.front().cost;
    const bool cold = team.attempt == Attempt::kAsGiven && problems_[team.problem].guess.size() == 0;
    return never_moved && cold ? Attempt::kNudged : Attempt::kNone;
  }

  // A failure never replaces the first, which is the one that the user can trace to their own guess.
  static bool IsBetter(const Plan& plan, const Plan& kept) {
    if (plan.stop == Stop::kNotFinite) return false;
    return kept.stop == Stop::kNotFinite || (plan.converged() && plan.cost < kept.cost);
  }

  Solver& solver_;
  Passes& passes_;
  const symbolic::LaneArray& settings_;
  std::span<const Problem> problems_;
  const PlanOptions& options_;
  std::vector<Plan> plans_;
  std::list<Team> teams_;
  std::vector<int> free_lanes_;
  size_t next_problem_ = 0;
  bool out_of_time_ = false;
  std::vector<double> sums_;
};

Solver::Solver(std::shared_ptr<const symbolic::Program> program, const model::Task& task)
    : Solver(std::move(program), task, WithRatesAsControls(task)) {}

Solver::Solver(std::shared_ptr<const symbolic::Program> program, const model::Task& task, const model::Task& lifted)
    : passes_(std::move(program), lifted), guesser_(lifted), steps_(task.steps), noisy_(!task.plant.noise.empty()) {
  if (lifted.held_states > 0) rate_limits_.emplace(task);
}

absl::StatusOr<std::vector<Plan>> Solver::Solve(std::span<const Problem> problems, const PlanOptions& options,
                                                const Observer& observer) {
  if (!rate_limits_) return SolveLifted(problems, options, observer);
  std::vector<Problem> lifted;
  for (const Problem& problem : problems) lifted.push_back(rate_limits_->Lift(problem));
  absl::StatusOr<std::vector<Plan>> plans = SolveLifted(lifted, options, observer);
  for (size_t i = 0; plans.ok() && i < lifted.size(); ++i) rate_limits_->Lower(lifted[i], (*plans)[i]);
  return plans;
}

absl::StatusOr<std::vector<Plan>> Solver::SolveLifted(std::span<const Problem> problems, const PlanOptions& options,
                                                      const Observer& observer) {
  absl::StatusOr<std::vector<Plan>> plans = Batch(*this, problems, options).Run(observer);
  for (size_t first = 0; plans.ok() && noisy_ && first < problems.size(); first += passes_.lanes()) {
    const size_t count = std::min<size_t>(passes_.lanes(), problems.size() - first);
    PriceNoise(problems.subspan(first, count), std::span(*plans).subspan(first, count));
  }
  return plans;
}

// To second order in the noise, for the feedback law as it is returned, without regularisation or penalties.
void Solver::PriceNoise(std::span<const Problem> problems, std::span<Plan> plans) {
  const symbolic::LaneArray& settings = passes_.settings();
  settings.Clear();
  for (const int slot : {Setting::kOpenLoop, Setting::kSecondOrder, Setting::kNoise}) settings.Broadcast(0, slot, 1);
  for (int slot = Setting::kPenalties; slot < settings.slots(); ++slot) settings.Broadcast(0, slot, 1e-100);
  for (int lane = 0; lane < passes_.lanes(); ++lane) settings.at(Setting::kSource, lane) = lane;
  for (int lane = 0; lane < plans.size(); ++lane) {
    Problem unconstrained = problems[lane];
    unconstrained.duals = {};
    passes_.Load(lane, unconstrained, plans[lane].controls);
    passes_.LoadGains(lane, plans[lane].gains);
  }
  passes_.RollOut();
  passes_.Commit();
  passes_.PriceNoise();
  for (int lane = 0; lane < plans.size(); ++lane)
    plans[lane].expected_cost += passes_.totals().at(Total::kSurcharge, lane);
}

}  // namespace understudy::planning
