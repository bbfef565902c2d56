#include "planning/passes.h"

#include <utility>

#include "planning/box_qp.h"
#include "planning/equations.h"

namespace understudy::planning {
namespace {

// Calls `visit` with each entry of `matrix` and its place in `array`, which holds it in one lane from `first_slot` on.
// It goes down the columns, which are long where the rows are short.
template <class M, class Visit>
void Pair(const symbolic::LaneArray& array, int first_slot, int lane, M& matrix, Visit visit) {
  const ptrdiff_t stride = array.row(1) - array.row(0);
  const Eigen::Index cols = matrix.cols();
  for (Eigen::Index j = 0; j < cols; ++j) {
    double* slot = &array.at(first_slot + j, lane);
    auto* entry = matrix.data() + j;
#pragma unroll 4
    for (Eigen::Index k = 0, rows = matrix.rows(); k < rows; ++k) visit(entry[k * cols], slot[k * stride]);
  }
}

void Get(const symbolic::LaneArray& array, int first_slot, int lane, Matrix& matrix) {
  Pair(array, first_slot, lane, matrix, [](double& entry, double slot) { entry = slot; });
}

void Set(const symbolic::LaneArray& array, int first_slot, int lane, const Matrix& matrix) {
  Pair(array, first_slot, lane, matrix, [](double entry, double& slot) { slot = entry; });
}

}  // namespace

Passes::Passes(std::shared_ptr<const symbolic::Program> program, const model::Task& task)
    : program_(std::move(program)),
      steps_(task.steps),
      n_(static_cast<int>(task.plant.states.size())),
      m_(static_cast<int>(task.plant.controls.size())),
      constants_(program_->ConstantsArray()),
      settings_(ArrayFor(Step::kRollOut, 0)),
      sums_(ArrayFor(Step::kRollOut, 6)),
      totals_(lanes(), Total::kCount),
      stages_(ArrayFor(Step::kRollOut, 1, steps_ + 1)),
      nodes_(ArrayFor(Step::kCommit, 1, steps_ + 1)),
      candidates_(ArrayFor(Step::kCommit, 1, steps_ + 1)),
      policies_(ArrayFor(Step::kRollOut, 3, steps_)),
      local_model_(ArrayFor(Step::kExpand, 1)),
      value_(ArrayFor(Step::kExpand, 2)),
      expansion_(ArrayFor(Step::kExpand, 3)),
      working_set_(ArrayFor(Step::kExpand, 4)),
      face_(ArrayFor(Step::kSolveFace, 3)),
      drifts_(lanes(), n_, steps_),
      ahead_{program_->ConstantsArray(), ArrayFor(Step::kRollOut, 0), ArrayFor(Step::kRollOut, 1),
             ArrayFor(Step::kCommit, 1), ArrayFor(Step::kSpread, 1),  ArrayFor(Step::kSpread, 0)} {
  for (int k = 0; k <= steps_; ++k) stages_.Broadcast(k, 0, k);
}

symbolic::LaneArray Passes::ArrayFor(Step step, int buffer, int rows) const {
  return program_->ArrayFor(static_cast<size_t>(step), buffer, rows);
}

void Passes::Load(int lane, const Problem& problem, const Matrix& controls) {
  std::vector<double> parameters = Equations::ParameterValues(problem, steps_);
  if (parameters != parameters_) {
    constant_values_ = program_->Constants(parameters);
    parameters_ = std::move(parameters);
  }
  constants_.Set(0, 0, lane, constant_values_);
  nodes_.Set(0, 0, lane, {problem.start.data(), static_cast<size_t>(n_)});
  Set(nodes_, n_, lane, controls);
  const Matrix& multipliers = problem.duals.multipliers;
  if (multipliers.size() > 0) {
    Set(stages_, 1, lane, multipliers);
    has_multipliers_[lane] = true;
  } else if (std::exchange(has_multipliers_[lane], false)) {
    Set(stages_, 1, lane, Matrix::Zero(steps_ + 1, constraints()));
  }
}

void Passes::LoadGuide(int lane, const Matrix& states) {
  for (int k = 1; k <= steps_; ++k) nodes_.Set(k, 0, lane, RowOf(states, k));
}

// The step lands a drift away from the next node, where the value's gradient is v + V drift.
void Passes::AllowForDrift(int step, int lane) {
  for (int i = 0, slot = n_; i < n_; ++i) {
    for (int j = 0; j <= i; ++j, ++slot) {
      value_.at(i, lane) += value_.at(slot, lane) * drifts_.at(step, j, lane);
      if (j < i) value_.at(j, lane) += value_.at(slot, lane) * drifts_.at(step, i, lane);
    }
  }
}

void Passes::Share(int from, int to) {
  constants_.CopyLane(from, to);
  if (has_multipliers_[from] || has_multipliers_[to]) stages_.CopyLane(from, to);
  has_multipliers_[to] = has_multipliers_[from];
}

void Passes::Unload(int lane, bool with_gains, Plan& plan) const {
  plan.states.resize(steps_ + 1, n_);
  plan.controls.resize(steps_, m_);
  plan.gains.resize(steps_, Eigen::Index{m_} * n_);
  Get(nodes_, 0, lane, plan.states);
  Get(nodes_, n_, lane, plan.controls);
  Get(policies_, m_, lane, plan.gains);
  if (!with_gains) plan.gains.setZero();
  if (plan.duals.penalties.empty()) return;
  plan.duals.multipliers.resize(steps_ + 1, constraints());
  Get(stages_, 1, lane, plan.duals.multipliers);
  if (plan.duals.multipliers.isZero(0)) plan.duals = {};
}

void Passes::LoadGains(int lane, const Matrix& gains) { Set(policies_, m_, lane, gains); }

void Passes::RollOut(std::span<const int> guided_lanes) {
  sums_.Clear();
  std::copy_n(nodes_.row(), n_ * lanes(), candidates_.row());
  const symbolic::Kernel& roll_out = kernel(Step::kRollOut);
  for (int k = 0; k < steps_; ++k) {
    roll_out(constants_.row(), settings_.row(), stages_.row(k), nodes_.row(k), policies_.row(k), candidates_.row(k),
             candidates_.row(k + 1), sums_.row());
    for (const int lane : guided_lanes) {
      for (int i = 0; i < n_; ++i) {
        const double guide = nodes_.at(k + 1, i, lane);
        drifts_.at(k, i, lane) = std::exchange(candidates_.at(k + 1, i, lane), guide) - guide;
      }
    }
  }
  kernel(Step::kRollOutEnd)(constants_.row(), settings_.row(), stages_.row(steps_), candidates_.row(steps_),
                            sums_.row());
}

void Passes::Commit() {
  bool all_take_their_own = true;
  for (int lane = 0; lane < lanes(); ++lane) {
    all_take_their_own &= settings_.at(Setting::kKeep, lane) == 0 && settings_.at(Setting::kSource, lane) == lane;
  }
  if (all_take_their_own) {
    std::swap(nodes_, candidates_);
    return;
  }
  for (int k = 0; k <= steps_; ++k) {
    kernel(Step::kCommit)(constants_.row(), settings_.row(), nodes_.row(k), candidates_.row(k));
  }
}

void Passes::BeginBackward() {
  working_set_.Clear();
  for (int slot = Total::kSound + 1; slot < Total::kCount; ++slot) totals_.Broadcast(0, slot, 0);
  kernel(Step::kTerminal)(constants_.row(), settings_.row(), stages_.row(steps_), nodes_.row(steps_), value_.row(),
                          totals_.row());
}

inline void Passes::Linearise(int step) {
  kernel(Step::kLinearise)(constants_.row(), settings_.row(), stages_.row(step), nodes_.row(step), local_model_.row());
}

// Call it for each step, from the last. The arithmetic is that of Linearise, to the bit.
inline void Passes::LineariseAhead(int step, int lane) {
  const int done = steps_ - 1 - step;
  if (done == 0) {
    for (int slot = 0; slot < constants_.slots(); ++slot)
      ahead_.constants.Broadcast(0, slot, constants_.at(slot, lane));
    for (int slot = 0; slot < settings_.slots(); ++slot) ahead_.settings.Broadcast(0, slot, settings_.at(slot, lane));
  }
  if (done % lanes() == 0) {
    const auto gather = [&](const symbolic::LaneArray& from, const symbolic::LaneArray& to) {
      for (int slot = 0, slots = to.slots(); slot < slots; ++slot) {
        for (int i = 0; i < lanes(); ++i) to.at(slot, i) = from.at(std::max(step - i, 0), slot, lane);
      }
    };
    gather(stages_, ahead_.stage);
    gather(nodes_, ahead_.node);
    kernel(Step::kLinearise)(ahead_.constants.row(), ahead_.settings.row(), ahead_.stage.row(), ahead_.node.row(),
                             ahead_.local_model.row());
  }
  ahead_.lane.Broadcast(0, 0, done % lanes());
  kernel(Step::kSpread)(constants_.row(), ahead_.lane.row(), ahead_.local_model.row(), local_model_.row());
}

inline void Passes::Expand(int step, bool second_order) {
  const double* constants = constants_.row();
  kernel(Step::kExpand)(constants, settings_.row(), local_model_.row(), value_.row(), expansion_.row(),
                        working_set_.row(), policies_.row(step), totals_.row());
  if (second_order) {
    kernel(Step::kCurvature)(constants, settings_.row(), stages_.row(step), nodes_.row(step), value_.row(),
                             expansion_.row());
  }
}

void Passes::Backward(bool any_second_order, std::span<const int> guided_lanes, int lone_lane) {
  const bool ahead = lone_lane >= 0 && ahead_.local_model.slots() > 0;
  const double* constants = constants_.row();
  const int max_rounds = MostRounds(m_);
  BeginBackward();
  for (int k = steps_ - 1; k >= 0 && totals_.Any(Total::kSound); --k) {
    for (const int lane : guided_lanes) AllowForDrift(k, lane);
    ahead ? LineariseAhead(k, lone_lane) : Linearise(k);
    Expand(k, any_second_order);
    for (int round = 1;; ++round) {
      kernel(Step::kSolveFace)(constants, settings_.row(), expansion_.row(), working_set_.row(), face_.row(),
                               totals_.row());
      if (!face_.Any(kPendingSlot) || round == max_rounds) break;
      kernel(Step::kMove)(constants, settings_.row(), expansion_.row(), working_set_.row(), face_.row());
    }
    kernel(Step::kBackUp)(constants, settings_.row(), expansion_.row(), face_.row(), value_.row(), policies_.row(k),
                          totals_.row());
  }
}

void Passes::PriceNoise() {
  BeginBackward();
  for (int k = steps_ - 1; k >= 0; --k) {
    Linearise(k);
    Expand(k, /*second_order=*/true);
    kernel(Step::kFollow)(constants_.row(), expansion_.row(), policies_.row(k), value_.row());
  }
}

void Passes::UpdateMultipliers() {
  for (int lane = 0; lane < lanes(); ++lane) has_multipliers_[lane] |= settings_.at(Setting::kUpdate, lane) != 0;
  for (int k = 0; k <= steps_; ++k) {
    kernel(k < steps_ ? Step::kMultipliers : Step::kMultipliersEnd)(constants_.row(), settings_.row(), stages_.row(k),
                                                                    nodes_.row(k));
  }
}

}  // namespace understudy::planning
