#include "assist/backup_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/signals.h"
#include "simulation/geometry.h"
#include "symbolic/matrix.h"
#include "symbolic/traverse.h"

namespace understudy::assist {
namespace {

using planning::AddScaled;
using simulation::Geometry;
using simulation::RestFamily;
using symbolic::Dot;
using symbolic::Expr;
using symbolic::Exprs;
using symbolic::Join;

constexpr double kTiny = 1e-30;
constexpr double kHuge = 1e30;

// The place of each axis among the coordinates of the pose.
int Column(const RestFamily& family, const simulation::GridAxis& axis) {
  return static_cast<int>(std::ranges::find(family.pose, axis.state) - family.pose.begin());
}

class Tracer {
 public:
  Tracer(const simulation::World& world, symbolic::Graph& graph)
      : scene_(world.scene()), family_(world.family()), graph_(graph), eq_(world.task(), graph) {}

  symbolic::ProgramSource Trace() const {
    const Exprs obstacle = graph_.Variables(kObstacleSlots);
    const Exprs centres = Geometry(scene_, eq_, eq_.x, Clock(0)).centres;
    const Exprs control = Control(eq_.x, Select(manoeuvre_[Manoeuvre::kUntil] > run_[Run::kTime], 1, 0)).first;
    return {eq_.parameters,
            {{{settings_}, {run_, Join({std::span(run_).first(Run::kState), eq_.x, asked_, last_, centres, centres})}},
             {{settings_}, {law_}, {manoeuvre_}, {run_, Move()}},
             {{settings_}, {obstacle}, {run_, Pass(obstacle)}},
             {{settings_}, {run_, Judge()}},
             {{settings_}, {law_}, {manoeuvre_}, {run_}, {{}, control}}}};
  }

 private:
  Expr Clock(Expr ahead) const { return settings_[Setting::kNow] + run_[Run::kTime] + ahead; }

  // Row `row` of the trim (the motion, then the controls) at this state's pose.
  Expr TrimAt(size_t row, const Exprs& state) const {
    const auto entries = std::span(law_).subspan(axes_ + 1 + (row * (axes_ + 1)), axes_ + 1);
    Expr value = entries[0];
    for (size_t i = 0; i < axes_; ++i) value += entries[1 + i] * (state[family_.axes[i].state] - law_[i]);
    return value;
  }

  Exprs Errors(const Exprs& state) const {
    Exprs errors;
    for (size_t i = 0; i < motions_; ++i) errors.push_back(state[family_.motion[i]] - TrimAt(i, state));
    return errors;
  }

  // Also says whether every control is at the end of its authority.
  std::pair<Exprs, Expr> Control(const Exprs& state, Expr pushing) const {
    const Exprs errors = Errors(state);
    const std::span<const Expr> gains = std::span(law_).last(m_ * motions_);
    Exprs trim(m_);
    for (size_t j = 0; j < m_; ++j) trim[j] = TrimAt(motions_ + j, state);
    trim = eq_.Clip(trim);
    Exprs control(m_);
    Expr strained = !manoeuvre_[Manoeuvre::kHeld];
    for (size_t j = 0; j < m_; ++j) {
      const model::Signal& signal = scene_.plant.controls[j];
      const Expr push = manoeuvre_[Manoeuvre::kPush + j];
      const Expr wanted = Dot(gains.subspan(j * motions_, motions_), errors, pushing * push);
      Expr change = wanted;
      if (std::isfinite(signal.min)) change = Max(settings_[Setting::kAuthority] * (signal.min - trim[j]), change);
      if (std::isfinite(signal.max)) change = Min(settings_[Setting::kAuthority] * (signal.max - trim[j]), change);
      control[j] = Select(manoeuvre_[Manoeuvre::kHeld], push, trim[j] + change);
      strained = strained & (Abs(change) < Abs(wanted));
    }
    return {control, strained};
  }

  Exprs Slewed(Exprs wanted, Expr seconds) const {
    for (size_t j = 0; j < last_.size(); ++j) {
      const Expr reach = seconds * settings_[Setting::kTolerances + motions_ + j];
      wanted[j] = Clamp(wanted[j], last_[j] - reach, last_[j] + reach);
    }
    return wanted;
  }

  // By the midpoint rule, with feedback at both stages.
  Exprs Move() const {
    const Expr step = settings_[Setting::kStep];
    const Expr remaining = manoeuvre_[Manoeuvre::kUntil] - run_[Run::kTime];
    const Expr pushing = Clamp(remaining / step, 0, 1);
    const Exprs first = Slewed(Control(eq_.x, pushing).first, step / 4);
    const Exprs middle = AddScaled(eq_.x, step / 2, eq_.Rates(eq_.x, first, Clock(0)));
    const auto [control, strained] = Control(middle, pushing);
    const Exprs next = AddScaled(eq_.x, step, eq_.Rates(middle, Slewed(control, step / 2), Clock(step / 2)));
    const Geometry geometry(scene_, eq_, next, Clock(step));
    Expr still = law_[axes_] & (remaining < step) & !manoeuvre_[Manoeuvre::kHeld];
    const Exprs errors = Errors(next);
    for (size_t i = 0; i < motions_; ++i) still = still & (Abs(errors[i]) < settings_[Setting::kTolerances + i]);
    Exprs last = Slewed(control, step);
    last.resize(last_.size());
    for (size_t j = 0; j < last.size(); ++j) still = still & !(Abs(last[j] - control[j]) > 0);
    Exprs run(run_.begin(), run_.begin() + Run::kState);
    run[Run::kTime] += step;
    run[Run::kClearance] = run[Run::kRoom] = geometry.LeastLimit();
    run[Run::kStrained] += Select(strained, step, 0);
    run[Run::kStill] = still;
    return Join(
        {run, next, control, last, geometry.centres, std::span(run_).last(2 * coordinates_).first(coordinates_)});
  }

  // The distance of `offset + share * direction` from zero, at the best share from 0 up to `most`.
  static Expr Approach(const Exprs& offset, const Exprs& direction, double most) {
    const Expr share = Clamp(-Dot(offset, direction) / Dot(direction, direction, kTiny), 0, most);
    const Exprs nearest = AddScaled(offset, share, direction);
    return Sqrt(Dot(nearest, nearest));
  }

  // Along the whole chord of the step, so that nothing is jumped over.
  Exprs Pass(const Exprs& obstacle) const {
    const size_t d = scene_.dimensions;
    const std::span<const Expr> velocity = std::span(obstacle).subspan(4, d);
    const Exprs place = AddScaled(Join({std::span(obstacle).subspan(1, d)}), run_[Run::kTime], velocity);
    Exprs run = run_;
    for (size_t part = 0; part < scene_.body.size(); ++part) {
      const auto now = std::span(run_).last(2 * coordinates_).subspan(part * d, d);
      const auto before = std::span(run_).last(coordinates_).subspan(part * d, d);
      const Exprs offset = AddScaled(Join({now}), -1, place);
      const Exprs back = AddScaled(AddScaled(Join({before}), -1, now), settings_[Setting::kStep], velocity);
      const Expr reach = obstacle[0] + scene_.body[part].radius;
      run[Run::kClearance] = Min(run[Run::kClearance], Max(Approach(offset, back, 1) - reach, -kHuge));
      run[Run::kRoom] = Min(run[Run::kRoom], Approach(offset, AddScaled(Exprs(d), -1, velocity), kHuge) - reach);
    }
    return run;
  }

  // Half the margin is required at once, and all of it after the ramp and at rest. While every control is saturated,
  // feedback cannot correct errors of the model, so the margin grows with the square of that time.
  Exprs Judge() const {
    const Expr margin = settings_[Setting::kMargin];
    const Expr drift = margin * Pow(run_[Run::kStrained] / settings_[Setting::kStrainTime], 2);
    const Expr age = run_[Run::kTime] / settings_[Setting::kRamp];
    const Expr clearance = run_[Run::kClearance] - settings_[Setting::kAllowance];
    const Expr room = Select(run_[Run::kStill], run_[Run::kRoom] - settings_[Setting::kAllowance], kHuge);
    const Expr passing = clearance - Max(margin / 2 * (1 + Min(age, 1)), drift);
    const Expr staying = room - margin;
    const Expr moving = run_[Run::kMoving];
    const Expr cost = settings_[Setting::kStep] * Pow(Min(passing, 0), 2) +
                      settings_[Setting::kRamp] * Pow(Clamp(staying, -margin, 0), 2) / 4;
    Exprs run = run_;
    run[Run::kSlack] = Select(moving, Min(run_[Run::kSlack], Min(passing, staying)), run_[Run::kSlack]);
    run[Run::kLeast] = Select(moving, Min(run_[Run::kLeast], Min(clearance, room)), run_[Run::kLeast]);
    run[Run::kShortfall] += Select(moving, cost / Pow(1 + age, 4), 0);
    run[Run::kMoving] = moving & !run_[Run::kStill];
    run[Run::kOpen] = run[Run::kMoving] & (run[Run::kSlack] > 0);
    run[Run::kCertified] = !run[Run::kMoving] & (run[Run::kSlack] > 0);
    return run;
  }

  const model::Scene& scene_;
  const RestFamily& family_;
  symbolic::Graph& graph_;
  planning::Equations eq_;
  size_t m_ = eq_.u.size();
  size_t axes_ = family_.axes.size();
  size_t motions_ = family_.motion.size();
  size_t coordinates_ = scene_.body.size() * scene_.dimensions;
  Exprs settings_ = graph_.Variables(Setting::kTolerances + motions_ + m_);
  Exprs law_ = graph_.Variables(((axes_ + 1) * (1 + motions_ + m_)) + (m_ * motions_));
  Exprs manoeuvre_ = graph_.Variables(Manoeuvre::kPush + m_);
  Exprs asked_ = graph_.Variables(m_);
  Exprs last_ = graph_.Variables(Slews(scene_) ? m_ : 0);
  Exprs run_ = Join({graph_.Variables(Run::kState), eq_.x, asked_, last_, graph_.Variables(2 * coordinates_)});
};

}  // namespace

bool Slews(const model::Scene& scene) {
  return model::HasRateLimits(scene.plant) || std::isfinite(scene.intervention.jerk);
}

// Then whether it can be rested in; each row of its trim with that row's slopes along the axes; and its stop gain.
std::vector<double> LawOf(const RestFamily& family, const simulation::Trim& trim,
                          const simulation::Regulator& regulator) {
  std::vector<double> law;
  for (const simulation::GridAxis& axis : family.axes) law.push_back(trim.state[axis.state]);
  law.push_back(trim.holds ? 1 : 0);
  const auto add_row = [&](double value, Eigen::Index row) {
    law.push_back(value);
    for (const simulation::GridAxis& axis : family.axes) law.push_back(trim.slopes(row, Column(family, axis)));
  };
  for (const int state : family.motion) add_row(trim.state[state], state);
  for (int j = 0; j < trim.control.size(); ++j) add_row(trim.control[j], trim.state.size() + j);
  for (int j = 0; j < trim.control.size(); ++j) {
    for (const int state : family.motion) law.push_back(regulator.stop(j, state));
  }
  return law;
}

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileBackups(const simulation::World& world,
                                                                        symbolic::Compiler& compiler) {
  const std::string identity =
      fmt::format("backups {} {} ", fmt::join(world.family().pose, ","), Slews(world.scene())) +
      planning::Equations::Identity(world.task());
  return compiler.Compile(identity, [&](symbolic::Graph& graph) { return Tracer(world, graph).Trace(); });
}

}  // namespace understudy::assist
