#include "execution/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "execution/table_law.h"
#include "model/signals.h"

namespace understudy::execution {
namespace {

constexpr int kHoldLengths = 3;  // The hold is simulated for this many times the table's length.
constexpr double kStill = 0.25;  // Of the start's tolerance, over the last of those lengths.

struct Run {
  int period = kSubsteps;  // In substeps.
  bool delayed = false;    // By a whole period.
  bool noisy = false;
  double change_time = model::kUnlimited;
  std::vector<double> pending;
  std::vector<double> late_state;
  std::vector<double> commanded;  // Last.
  // Empty if the run sees its state.
  Vector estimate;
  Matrix covariance;
};

class Simulation {
 public:
  Simulation(FineModel& model, const ExecutablePlan& plan, const Trial& trial)
      : model_(model),
        plan_(plan),
        trial_(trial),
        state_(model.n()),
        control_(model.m()),
        seen_(model.n()),
        readings_(model.task().plant.measurements.size()) {
    verdict_.least.assign(model.n(), model::kUnlimited);
    verdict_.most.assign(model.n(), -model::kUnlimited);
    verdict_.deviation.assign(model.n(), 0);
  }

  Verdict RunAll() {
    for (int first = 0; first < trial_.runs && verdict_.fault.empty(); first += model_.lanes()) {
      runs_.clear();
      for (int lane = 0; lane < std::min(model_.lanes(), trial_.runs - first); ++lane) Begin(first + lane, lane);
      RunLanes(first == 0);
    }
    return std::move(verdict_);
  }

 private:
  double Sign(int lane) { return (random_[lane]() & 1) != 0 ? 1 : -1; }

  // Every run but the first takes a corner of the box of errors.
  void Begin(int index, int lane) {
    const model::Task& task = model_.task();
    random_[lane].seed(index);
    normal_[lane].reset();
    Run& run = runs_.emplace_back();
    const Vector& exact = model_.problem().parameters;
    Vector parameters = exact;
    Vector start = trial_.start;
    if (index > 0) {
      for (int i = 0; i < exact.size() - task.added_parameters; ++i)
        parameters[i] *= 1 + (kParameterError * Sign(lane));
      for (const model::Doubt& doubt : task.plant.uncertainty) {
        const double deviations = Sign(lane);
        for (const auto& [i, value] : doubt.values) parameters[i] += deviations * (value - exact[i]);
      }
      for (int i = 0; i < start.size(); ++i) {
        const model::Signal& state = task.plant.states[i];
        const double moved = start[i] + (Sign(lane) * plan_.start_tolerance[i]);
        if (moved > state.min && moved < state.max) start[i] = moved;
      }
      const int longest = static_cast<int>(std::lround(trial_.period / model_.dt() * kSubsteps));
      run.period = std::array{longest, 1, longest, longest - 1}[index % 4];
      run.delayed = Sign(lane) > 0;
      run.noisy = (!task.plant.noise.empty() || trial_.estimator != nullptr) && Sign(lane) > 0;
      if (trial_.estimator != nullptr && index % 7 != 0) {
        run.estimate = trial_.start;
        run.covariance = (Vector::Map(plan_.start_tolerance.data(), start.size()) / 2).cwiseAbs2().asDiagonal();
      }
      if (trial_.fallback != nullptr && index % 3 != 0) {
        run.change_time =
            std::lerp(trial_.table.times[trial_.first_row], trial_.table.times.back(), (index - 1.0) / trial_.runs);
      }
    }
    model_.SetParameters(lane, parameters);
    model_.state.Set(0, 0, lane, {start.data(), state_.size()});
    const auto planned = std::span(trial_.table.controls).subspan(trial_.first_row * control_.size(), control_.size());
    run.pending.assign(planned.begin(), planned.end());
    run.commanded = run.pending;
    model_.control.Set(0, 0, lane, planned);
  }

  void RunLanes(bool with_exact) {
    const int64_t first = static_cast<int64_t>(trial_.first_row) * kSubsteps;
    const int64_t length = (std::ssize(trial_.table.times) - 1) * kSubsteps;
    const int64_t impact = int64_t{model_.task().steps} * kSubsteps;
    const double substep = model_.dt() / kSubsteps;
    for (int64_t k = first; k <= (1 + kHoldLengths) * length && verdict_.fault.empty(); ++k) {
      const double time = static_cast<double>(k) * substep;
      for (int lane = 0; lane < runs_.size(); ++lane) {
        model_.state.Get(0, 0, lane, state_);
        if ((k - first) % runs_[lane].period == 0) Tick(lane, time, k > first);
        if (k == kHoldLengths * length) runs_[lane].late_state = state_;
        Observe(lane, time);
      }
      model_.Look(time);
      for (int lane = 0; lane < runs_.size(); ++lane) CheckLimits(lane, time, with_exact && lane == 0);
      if (with_exact && k < impact) verdict_.cost += substep * model_.running_cost(0);
      if (with_exact && k == impact) {
        verdict_.cost += model_.final_cost(0);
        verdict_.impact_state.resize(model_.n());
        model_.state.Get(0, 0, 0, {verdict_.impact_state.data(), state_.size()});
      }
      model_.Advance(time);
    }
  }

  double Interval(const Run& run) const { return run.period * model_.dt() / kSubsteps; }

  // One estimator serves all the runs in turn.
  void Estimate(int lane, double time, bool moved) {
    Run& run = runs_[lane];
    estimation::Estimator& estimator = *trial_.estimator;
    model_.control.Get(0, 0, lane, control_);
    estimator.plant().At(time, state_, control_);
    for (int i = 0; i < readings_.size(); ++i) {
      const double noise = run.noisy ? model_.task().plant.measurements[i].noise * normal_[lane](random_[lane]) : 0;
      readings_[i] = estimator.plant().readings[i] + noise;
    }
    estimator.Resume(run.estimate, run.covariance);
    if (moved) estimator.Predict(time - Interval(run), Interval(run), control_);
    estimator.Correct(time, readings_, control_);
    run.estimate = estimator.state;
    run.covariance = estimator.covariance;
    std::ranges::copy(run.estimate, seen_.begin());
  }

  void Tick(int lane, double time, bool moved) {
    Run& run = runs_[lane];
    seen_ = state_;
    if (run.estimate.size() > 0) Estimate(lane, time, moved);
    const FeedbackTable& table = time < run.change_time ? trial_.table : *trial_.fallback;
    ApplyTable(table, time, seen_, plan_.control_min, plan_.control_max, control_);
    for (size_t i = 0; i < control_.size(); ++i) {
      control_[i] = model::Slew(model_.task().plant.controls[i], control_[i], run.commanded[i], Interval(run));
    }
    run.commanded = control_;
    if (run.delayed) control_.swap(run.pending);
    model_.control.Set(0, 0, lane, control_);
    const size_t row = RowAt(trial_.table, time);
    for (size_t i = 0; i < state_.size(); ++i) {
      verdict_.deviation[i] =
          std::max(verdict_.deviation[i], std::abs(seen_[i] - Reference(trial_.table, row, time, i)));
    }
  }

  void Observe(int lane, double time) {
    const Run& run = runs_[lane];
    for (size_t i = 0; i < state_.size(); ++i) {
      verdict_.least[i] = std::min(verdict_.least[i], state_[i]);
      verdict_.most[i] = std::max(verdict_.most[i], state_[i]);
      const std::string& name = model_.task().plant.states[i].name;
      if (!std::isfinite(state_[i])) {
        Fail(fmt::format("{} diverges at {:.3g} s", name, time));
      } else if (!run.noisy && !run.late_state.empty() &&
                 std::abs(state_[i] - run.late_state[i]) > kStill * plan_.start_tolerance[i]) {
        Fail(fmt::format("{} is still moving at {:.3g} s", name, time));
      }
    }
    for (int j = 0; j < model_.noise.slots(); ++j)
      model_.noise.at(j, lane) = run.noisy ? normal_[lane](random_[lane]) : 0;
  }

  void CheckLimits(int lane, double time, bool exact) {
    for (int i = 0; i < model_.limits().size(); ++i) {
      if (model_.limit(i, lane) >= 0) continue;
      Fail(fmt::format("{} is broken at {:.3g} s{}", model_.limits()[i].name, time,
                       exact ? "" : " with small errors in the parameters, the start and the timing"));
    }
  }

  void Fail(std::string fault) {
    if (verdict_.fault.empty()) verdict_.fault = std::move(fault);
  }

  FineModel& model_;
  const ExecutablePlan& plan_;
  const Trial& trial_;
  std::vector<Run> runs_;
  std::array<std::mt19937, symbolic::kMaxLanes> random_;
  std::array<std::normal_distribution<double>, symbolic::kMaxLanes> normal_;
  std::vector<double> state_;
  std::vector<double> control_;
  std::vector<double> seen_;
  std::vector<double> readings_;
  Verdict verdict_;
};

}  // namespace

Verdict Verify(FineModel& model, const ExecutablePlan& plan, const Trial& trial) {
  return Simulation(model, plan, trial).RunAll();
}

}  // namespace understudy::execution
