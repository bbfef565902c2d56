#include "simulation/rollouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "planning/equations.h"
#include "planning/measure.h"
#include "simulation/normal_stream.h"
#include "symbolic/traverse.h"

namespace understudy::simulation {
namespace {

using planning::AddScaled;
using symbolic::Expr;
using symbolic::Exprs;
using symbolic::Join;
using symbolic::LaneArray;

enum KernelIndex : uint8_t { kStep, kEnd };
enum BufferIndex : uint8_t { kLaw, kLive, kMoments, kRun, kDraws, kControl };

// Buffers: the step's number with its feedback law; whether the lane counts; the sums of the states' distances from
// the plan, and of their squares; the state with the cost terms so far; the noise; the control that was applied.
symbolic::ProgramSource Trace(const model::Task& task, symbolic::Graph& graph) {
  const planning::Equations eq(task, graph);
  const size_t n = eq.x.size();
  const Exprs reference = graph.Variables(n);
  const Exprs planned = graph.Variables(eq.u.size());
  const Exprs gains = graph.Variables(eq.u.size() * n);
  const Expr live = graph.Variable();
  const Exprs moments = graph.Variables(2 * n);
  const Exprs terms = graph.Variables(task.costs.size());
  const Exprs draws = graph.Variables(task.plant.noise.size());

  Exprs next_moments = moments;
  for (size_t i = 0; i < n; ++i) {
    const Expr distance = Select(live, eq.x[i] - reference[i], 0);
    next_moments[i] += distance;
    next_moments[n + i] += distance * distance;
  }
  const Exprs last = graph.Variables(eq.u.size());
  Exprs control = eq.FeedbackLaw(planned, gains, reference, eq.x);
  for (size_t i = 0; i < control.size(); ++i) {
    const double rate = task.plant.controls[i].max_rate;
    if (rate != model::kUnlimited) control[i] = Clamp(control[i], last[i] - rate * eq.dt, last[i] + rate * eq.dt);
  }
  Exprs next = eq.Next(eq.x, control);
  const std::vector<Exprs> noise = eq.Noise(eq.x, control);
  for (size_t j = 0; j < noise.size(); ++j) next = AddScaled(next, draws[j], noise[j]);

  symbolic::KernelSource end = {
      {Join({Exprs{eq.step}, reference, planned, gains})}, {{live}}, {moments, next_moments}, {Join({eq.x, terms})}};
  symbolic::KernelSource step = end;
  end[kRun].writes = Join({eq.x, AddScaled(terms, 1, eq.FinalTerms(eq.x))});
  step[kRun].writes = Join({next, AddScaled(terms, eq.dt, eq.RunningTerms(eq.x, control, eq.t))});
  step.insert(step.end(), {{draws}, {last, control}});
  return {eq.parameters, {step, end}};
}

// The roll-outs of one plan, one in each lane.
class Ensemble {
 public:
  Ensemble(const symbolic::Program& program, const planning::Problem& problem, const planning::Plan& plan)
      : program_(program),
        problem_(problem),
        plan_(plan),
        steps_(static_cast<int>(plan.controls.rows())),
        n_(static_cast<int>(plan.states.cols())),
        constants_(program.ConstantsInEveryLane(planning::Equations::ParameterValues(problem, steps_))),
        laws_(program.ArrayFor(kStep, kLaw, steps_ + 1)),
        live_(program.ArrayFor(kStep, kLive)),
        moments_(program.ArrayFor(kStep, kMoments, steps_ + 1)),
        run_(program.ArrayFor(kStep, kRun)),
        draws_(program.ArrayFor(kStep, kDraws)),
        control_(program.ArrayFor(kStep, kControl)),
        term_sums_(Vector::Zero(problem.weights.size())) {
    for (int k = 0; k <= steps_; ++k) {
      for (int lane = 0; lane < program.lanes(); ++lane) {
        laws_.at(k, 0, lane) = k;
        laws_.Set(k, 1, lane, RowOf(plan.states, k));
        if (k == steps_) continue;
        laws_.Set(k, 1 + n_, lane, RowOf(plan.controls, k));
        laws_.Set(k, 1 + n_ + plan.controls.cols(), lane, RowOf(plan.gains, k));
      }
    }
  }

  // One roll-out for each stream; the first of them are recorded in `kept`.
  void Run(std::span<NormalStream> streams, std::span<Rollout> kept) {
    run_.Clear();
    live_.Clear();
    for (int lane = 0; lane < streams.size(); ++lane) {
      live_.at(0, lane) = 1;
      run_.Set(0, 0, lane, RowOf(plan_.states, 0));
      control_.Set(0, 0, lane, RowOf(plan_.controls, 0));
    }
    for (Rollout& rollout : kept) rollout = {.states = plan_.states, .controls = plan_.controls};
    const int processes = draws_.slots();
    for (int k = 0; k < steps_; ++k) {
      for (int lane = 0; lane < streams.size(); ++lane) {
        for (int j = 0; j < processes; ++j) draws_.at(j, lane) = streams[lane]();
      }
      program_.kernel(kStep)(constants_.row(), laws_.row(k), live_.row(), moments_.row(k), run_.row(), draws_.row(),
                             control_.row());
      for (int lane = 0; lane < kept.size(); ++lane) {
        control_.Get(0, 0, lane, RowOf(kept[lane].controls, k));
        run_.Get(0, 0, lane, RowOf(kept[lane].states, k + 1));
      }
    }
    program_.kernel(kEnd)(constants_.row(), laws_.row(steps_), live_.row(), moments_.row(steps_), run_.row());
    for (int lane = 0; lane < streams.size(); ++lane) {
      const double cost = Tally(lane);
      if (lane < kept.size()) kept[lane].cost = cost;
    }
  }

  void Summarise(RolloutSummary& summary) const {
    const double count = count_;
    summary.diverged = diverged_;
    summary.mean_cost = mean_;
    summary.standard_error = std::sqrt(squares_ / (count - 1) / count);
    summary.mean_terms = term_sums_ / count;
    summary.state_mean = summary.state_deviation = plan_.states;
    for (int k = 0; k <= steps_; ++k) {
      const auto total = [&](int slot) { return Vector::Map(&moments_.at(k, slot, 0), program_.lanes()).sum(); };
      for (int i = 0; i < n_; ++i) {
        const double shift = total(i) / count;
        summary.state_mean(k, i) += shift;
        summary.state_deviation(k, i) = std::sqrt(std::abs(total(n_ + i) - (count * shift * shift)) / (count - 1));
      }
    }
  }

 private:
  // Welford's update, with a NaN for a roll-out that diverged.
  double Tally(int lane) {
    double cost = 0;
    for (int i = 0; i < n_; ++i) cost += 0 * run_.at(i, lane);
    for (int i = 0; i < term_sums_.size(); ++i) {
      term_sums_[i] += run_.at(n_ + i, lane);
      cost += problem_.weights[i] * run_.at(n_ + i, lane);
    }
    if (!std::isfinite(cost)) {
      ++diverged_;
      cost = std::nan("");
    }
    const double surprise = cost - mean_;
    mean_ += surprise / ++count_;
    squares_ += surprise * (cost - mean_);
    return cost;
  }

  const symbolic::Program& program_;
  const planning::Problem& problem_;
  const planning::Plan& plan_;
  int steps_;
  int n_;
  LaneArray constants_;
  LaneArray laws_;
  LaneArray live_;
  LaneArray moments_;
  LaneArray run_;
  LaneArray draws_;
  LaneArray control_;
  Vector term_sums_;
  int count_ = 0;
  int diverged_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace

absl::Status CheckOptions(const RolloutOptions& options) {
  if (options.rollouts < 2 || options.rollouts > kMaxRollouts) {
    return BadInput({.key = "rollouts"}, fmt::format("must be from 2 to {}, not {}", kMaxRollouts, options.rollouts));
  }
  if (options.keep < 0 || options.keep > options.rollouts) {
    return BadInput({.key = "keep"}, fmt::format("must be from 0 to the number of roll-outs, not {}", options.keep));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<RolloutSummary>> SimulatePlans(const model::Task& task,
                                                          std::span<const planning::Plan> plans,
                                                          const RolloutOptions& options, symbolic::Compiler& compiler,
                                                          const Observer& observer) {
  if (absl::Status status = CheckOptions(options); !status.ok()) return status;
  const auto program = compiler.Compile("simulate" + planning::Equations::Identity(task),
                                        [&](symbolic::Graph& graph) { return Trace(task, graph); });
  if (!program.ok()) return program.status();
  const auto measurer = planning::Measurer::Create(task, compiler);
  if (!measurer.ok()) return measurer.status();

  std::vector<RolloutSummary> summaries(plans.size());
  std::vector<NormalStream> streams;
  Progress progress{.total = static_cast<double>(plans.size()) * options.rollouts, .stage = "simulating"};
  for (size_t i = 0; i < plans.size(); ++i) {
    const planning::Problem problem = planning::ProblemFrom(task, plans[i].states.row(0));
    Ensemble ensemble(**program, problem, plans[i]);
    std::vector<Rollout>& kept = summaries[i].kept;
    kept.resize(options.keep);
    for (size_t first = 0; first < options.rollouts; first += streams.size()) {
      if (observer && !observer(progress)) return absl::CancelledError("cancelled");
      streams.resize(std::min<size_t>((*program)->lanes(), options.rollouts - first));
      for (size_t j = 0; j < streams.size(); ++j) streams[j] = {options.seed, options.first_start + i, first + j};
      const std::span<Rollout> rest = std::span(kept).subspan(std::min(first, kept.size()));
      ensemble.Run(streams, rest.first(std::min(rest.size(), streams.size())));
      progress.done += static_cast<double>(streams.size());
    }
    ensemble.Summarise(summaries[i]);
    for (Rollout& rollout : kept)
      rollout.outputs = measurer->Measure(problem, rollout.states, rollout.controls).outputs;
  }
  return summaries;
}

}  // namespace understudy::simulation
