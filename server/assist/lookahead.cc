#include "assist/lookahead.h"

#include <algorithm>
#include <cmath>

#include "planning/equations.h"

namespace understudy::assist {
namespace {

constexpr double kRamp = 2;        // Time scales, after which the whole margin is required.
constexpr double kStrainTime = 2;  // Time scales of saturation that use up the margin.
constexpr int kMostHeldSteps = 200;

}  // namespace

Lookahead::Lookahead(const Safeguard& guard)
    : guard_(guard),
      axes_(guard.world().family().axes.size()),
      last_control_(Slews(guard.world().scene())
                        ? Run::kState + static_cast<int>(guard.world().rest_state().size() + guard.most_rates.size())
                        : 0),
      kernel_slots_(ArrayFor(BackupKernel::kMove, 3).slots()),
      sweep_(guard, kernel_slots_),
      rates_(&guard.gentle_rates),
      constants_(guard.program().ConstantsInEveryLane(
          planning::Equations::ParameterValues(planning::ProblemFrom(guard.world().task(), {}), 1))),
      settings_(ArrayFor(BackupKernel::kMove, 0)),
      law_(ArrayFor(BackupKernel::kMove, 1)),
      manoeuvres_(ArrayFor(BackupKernel::kMove, 2)),
      run_(NewMark()),
      obstacles_(ArrayFor(BackupKernel::kPass, 1, simulation::kMaxObstacles)),
      control_(ArrayFor(BackupKernel::kControl, 4)),
      cells_(lanes(), guard.world().family().home),
      turns_(lanes() * axes_) {
  settings_.Broadcast(0, Setting::kMargin, guard.margin);
  settings_.Broadcast(0, Setting::kRamp, kRamp * guard.time_scale);
  settings_.Broadcast(0, Setting::kStrainTime, kStrainTime * guard.time_scale);
  for (int i = 0; i < guard.tolerances.size(); ++i)
    settings_.Broadcast(0, Setting::kTolerances + i, guard.tolerances[i]);
  for (int lane = 0; lane < lanes(); ++lane) law_.Set(0, 0, lane, guard.cells[cells_[lane]].law);
}

symbolic::LaneArray Lookahead::ArrayFor(BackupKernel which, int buffer, size_t rows) const {
  return guard_.program().ArrayFor(static_cast<size_t>(which), buffer, rows);
}

Lookahead::Mark Lookahead::NewMark() const {
  return {lanes(), static_cast<size_t>(kernel_slots_ + Sweep::ExtraSlots(guard_.world().scene()))};
}

void Lookahead::Copy(const Mark& from, const Mark& to) const {
  std::copy_n(from.row(), (scanned_ ? from.slots() : kernel_slots_) * lanes(), to.row());
}

double Lookahead::See(const simulation::Tick& tick, Mark& mark) {
  obstacle_count_ =
      guard_.world().scene().body.empty() ? 0 : std::min<size_t>(tick.obstacles.size(), simulation::kMaxObstacles);
  for (size_t i = 0; i < obstacle_count_; ++i) {
    const simulation::Obstacle& obstacle = tick.obstacles[i];
    obstacles_.Broadcast(i, 0, obstacle.radius);
    for (size_t axis = 0; axis < obstacle.at.size(); ++axis) {
      obstacles_.Broadcast(i, 1 + axis, obstacle.at[axis]);
      obstacles_.Broadcast(i, 4 + axis, obstacle.velocity[axis]);
    }
  }
  settings_.Broadcast(0, Setting::kNow, tick.time);
  settings_.Broadcast(0, Setting::kAllowance, allowance_ = tick.allowance);
  mark.Clear();
  mark.Broadcast(0, Run::kMoving, 1);
  mark.Broadcast(0, Run::kOpen, 1);
  mark.Broadcast(0, Run::kSlack, model::kUnlimited);
  mark.Broadcast(0, Run::kLeast, model::kUnlimited);
  for (size_t i = 0; i < tick.state.size(); ++i) mark.Broadcast(0, Run::kState + i, tick.state[i]);
  kernel(BackupKernel::kPlace)(constants_.row(), settings_.row(), mark.row());
  scanned_ = tick.scan != nullptr;
  return scanned_ ? sweep_.See(*tick.scan, allowance_, mark) : model::kUnlimited;
}

void Lookahead::Hold(std::span<const double> controls, double duration, Mark& mark) {
  const auto m = static_cast<int>(guard_.most_rates.size());
  const int count = static_cast<int>(controls.size()) / m;
  const auto spread = [&](const symbolic::LaneArray& array, int slot) {
    for (int j = 0; j < m; ++j) array.Broadcast(0, slot + j, controls[j]);
    for (int lane = 1; lane < count; ++lane) array.Set(0, slot, lane, controls.subspan(size_t{1} * lane * m, m));
  };
  if (last_control_ > 0) spread(mark, last_control_);
  const int steps = static_cast<int>(std::min<double>(std::ceil(duration / guard_.step), kMostHeldSteps));
  if (steps <= 0) return;
  settings_.Broadcast(0, Setting::kStep, duration / steps);
  manoeuvres_.Broadcast(0, Manoeuvre::kHeld, 1);
  spread(manoeuvres_, Manoeuvre::kPush);
  for (int k = 0; k < steps; ++k) {
    Move(mark);
    for (int lane = 0; scanned_ && lane < count; ++lane) CheckScan(mark, lane);
    Judge(mark);
  }
  for (int lane = count; scanned_ && lane < lanes(); ++lane) mark.CopyLane(0, lane);
}

size_t Lookahead::CellAt(const Mark& mark) {
  return guard_.world().family().Locate(&mark.at(Run::kState, 0), lanes(), turns_);
}

void Lookahead::Begin(const Mark& mark, std::span<const Backup* const> backups, double authority) {
  settings_.Broadcast(0, Setting::kAuthority, authority);
  // Half as much of the rates is kept in reserve.
  for (int j = 0; last_control_ > 0 && j < rates_->size(); ++j) {
    settings_.Broadcast(0, Setting::kTolerances + guard_.tolerances.size() + j, (*rates_)[j] * (1 + authority) / 2);
  }
  Copy(mark, run_);
  settings_.Broadcast(0, Setting::kStep, guard_.step);
  manoeuvres_.Broadcast(0, Manoeuvre::kHeld, 0);
  for (int lane = 0; lane < lanes(); ++lane) {
    const Backup& backup = *backups[lane < backups.size() ? lane : 0];
    manoeuvres_.at(Manoeuvre::kUntil, lane) = mark.at(Run::kTime, 0) + backup.duration;
    for (int j = 0; j < backup.push.size(); ++j) manoeuvres_.at(Manoeuvre::kPush + j, lane) = backup.push[j];
    if (lane >= backups.size()) Abandon(lane);
  }
  FindLaws();
}

void Lookahead::FindLaws() {
  for (int lane = 0; axes_ > 0 && lane < lanes(); ++lane) {
    const std::span<double> turns = std::span(turns_).subspan(lane * axes_, axes_);
    const size_t cell = guard_.world().family().Locate(&run_.at(Run::kState, lane), lanes(), turns);
    const std::vector<double>& law = guard_.cells[cell].law;
    if (std::exchange(cells_[lane], cell) != cell) law_.Set(0, 0, lane, law);
    for (size_t i = 0; i < axes_; ++i) {
      // A needless store would stall the vector load that follows it.
      if (law_.at(i, lane) != law[i] + turns[i]) law_.at(i, lane) = law[i] + turns[i];
    }
  }
}

void Lookahead::Move(const symbolic::LaneArray& run) {
  kernel(BackupKernel::kMove)(constants_.row(), settings_.row(), law_.row(), manoeuvres_.row(), run.row());
}

void Lookahead::Judge(const symbolic::LaneArray& run) {
  for (size_t i = 0; i < obstacle_count_; ++i) {
    kernel(BackupKernel::kPass)(constants_.row(), settings_.row(), obstacles_.row(i), run.row());
  }
  kernel(BackupKernel::kJudge)(constants_.row(), settings_.row(), run.row());
}

void Lookahead::CheckScan(const symbolic::LaneArray& run, int lane) {
  const double strain = run.at(Run::kStrained, lane) / (kStrainTime * guard_.time_scale);
  sweep_.Check(run, lane, allowance_ + (guard_.margin * (kAmpleMargins + strain * strain)));
}

void Lookahead::Step(int wanted) {
  ++steps_;
  Move(run_);
  for (int lane = 0; scanned_ && lane < lanes(); ++lane) {
    if (run_.at(wanted, lane) != 0) CheckScan(run_, lane);
  }
  Judge(run_);
  FindLaws();
}

void Lookahead::Glide() {
  Move(run_);
  kernel(BackupKernel::kJudge)(constants_.row(), settings_.row(), run_.row());
  FindLaws();
}

void Lookahead::Abandon(int lane) {
  run_.at(Run::kMoving, lane) = run_.at(Run::kOpen, lane) = run_.at(Run::kCertified, lane) = 0;
  run_.at(Run::kSlack, lane) = run_.at(Run::kLeast, lane) = -model::kUnlimited;
  run_.at(Run::kShortfall, lane) = model::kUnlimited;
}

void Lookahead::Control(std::span<double> control) {
  kernel(BackupKernel::kControl)(constants_.row(), settings_.row(), law_.row(), manoeuvres_.row(), run_.row(),
                                 control_.row());
  control_.Get(0, 0, 0, control);
}

}  // namespace understudy::assist
