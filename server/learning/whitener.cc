#include "learning/whitener.h"

#include <fmt/format.h>

#include <utility>

#include "planning/equations.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::learning {
namespace {

using symbolic::Dot;
using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;
using symbolic::Join;
using symbolic::LaneArray;

// With their buffers.
enum KernelIndex : uint8_t {
  kLinearise,  // settings, node (the step's number, x*, u* and K), model (the motor noise's bias, then slopes)
  kTune,       // settings, model, samples (which channels were seen, then their values), covariance, corrections
  kPredict,    // settings, node, samples, corrections, estimate, errors, model
};

// Slots of `settings`, then a push for each state, then a sensor's noise for each channel.
enum Setting : uint8_t { kFeedback, kMotor, kOwn, kPushes };

// What the filter does at one node, for each channel in turn.
struct Corrections {
  Exprs Flat() const { return Join({gains.entries(), inverse_deviations}); }

  ExprMatrix gains;          // One row a channel; zero if it was not seen.
  Exprs inverse_deviations;  // Likewise.
};

class Tracer {
 public:
  Tracer(const model::Task& task, std::span<const Channel> channels, symbolic::Graph& graph)
      : graph_(graph), eq_(task, graph), n_(eq_.x.size()), m_(eq_.u.size()), p_(channels.size()) {
    const Exprs outputs = eq_.At(task.plant.outputs, eq_.x, eq_.u, eq_.t);
    for (const Channel& channel : channels) observed_.push_back((channel.is_output ? outputs : eq_.x)[channel.index]);
    observation_ = symbolic::Jacobian(observed_, eq_.x);
  }

  symbolic::ProgramSource Trace() {
    const Exprs feedback = graph_.Variables(m_ * n_);
    const Exprs settings = graph_.Variables(kPushes + n_ + p_);
    const Exprs seen = graph_.Variables(p_);
    const Exprs stored = graph_.Variables(n_ * (n_ + 1) / 2);
    const Expr log_determinant = graph_.Variable();

    ExprMatrix covariance = ExprMatrix::Symmetric(n_, stored);
    Corrections corrections{ExprMatrix(p_, n_), Exprs(p_)};
    const Expr determinant = Observe(std::span(settings).last(p_), seen, covariance, corrections);
    const ExprMatrix next = Advance(settings, {m_, n_, feedback}, covariance);
    const Exprs state = Join({next.Lower(), Exprs{log_determinant + Log(determinant)}});
    Exprs model =
        symbolic::Frontier(Join({state, corrections.Flat()}), Join({settings, seen, stored, Exprs{log_determinant}}));
    std::erase_if(model, std::mem_fn(&Expr::is_invariant));
    const Exprs node = Join({Exprs{eq_.step}, eq_.x, eq_.u, feedback});

    const Corrections known{{p_, n_, graph_.Variables(p_ * n_)}, graph_.Variables(p_)};
    const Exprs samples = graph_.Variables(p_);
    const Exprs before = graph_.Variables(n_);
    Exprs estimate = before;
    Exprs errors(p_);
    for (size_t c = 0; c < p_; ++c) {
      const Expr innovation = samples[c] - symbolic::Substitute({&observed_[c], 1}, eq_.x, estimate)[0];
      errors[c] = innovation * known.inverse_deviations[c];
      estimate = planning::AddScaled(estimate, innovation, known.gains.Row(c));
    }
    const Exprs gains = planning::AddScaled(Exprs(feedback.size()), settings[kFeedback], feedback);
    const Exprs bias = graph_.Variables(n_);
    const Exprs after =
        planning::AddScaled(eq_.Next(estimate, eq_.FeedbackLaw(eq_.u, gains, eq_.x, estimate)), 1, bias);
    return {eq_.parameters,
            {{{settings}, {node}, {{}, Join({MotorBias(settings[kMotor]), model})}},
             {{settings},
              {Join({bias, model})},
              {seen},
              {Join({stored, Exprs{log_determinant}}), state},
              {{}, corrections.Flat()}},
             {{settings}, {node}, {Join({seen, samples})}, {known.Flat()}, {before, after}, {{}, errors}, {bias}}}};
  }

 private:
  // Noise on a command moves the state on average too, where the command's effect is curved or the noise is clipped.
  // Two points at this distance give the mean of a parabola exactly, and that of a normal clipped at its middle.
  Exprs MotorBias(Expr motor) const {
    constexpr double kReach = 1.2533;
    const Exprs centre = eq_.Rates(eq_.x, eq_.u, eq_.t);
    Exprs bias(n_);
    for (size_t j = 0; j < m_; ++j) {
      for (const double side : {-kReach, kReach}) {
        Exprs control = eq_.u;
        control[j] += side * planning::Range(eq_.task.plant.controls[j]) * motor;
        control[j] = eq_.Clip(control)[j];
        bias = planning::AddScaled(bias, eq_.dt / (2 * kReach * kReach),
                                   planning::AddScaled(eq_.Rates(eq_.x, control, eq_.t), -1, centre));
      }
    }
    return bias;
  }

  // One channel at a time, so that nothing needs inverting. Returns the product of the innovations' variances.
  Expr Observe(std::span<const Expr> sensors, const Exprs& seen, ExprMatrix& covariance, Corrections& out) const {
    Expr determinant = 1;
    for (size_t c = 0; c < p_; ++c) {
      Exprs shared(n_);
      for (size_t i = 0; i < n_; ++i) shared[i] = Dot(covariance.Row(i), observation_.Row(c));
      const Expr floor = sensors[c] * sensors[c];
      const Expr variance = Max(0, Dot(shared, observation_.Row(c))) + floor;
      const Expr inverse = Select(seen[c], 1 / variance, 0);
      determinant *= Select(seen[c], variance / floor, 1);
      out.inverse_deviations[c] = Sqrt(inverse);
      for (size_t i = 0; i < n_; ++i) {
        out.gains(c, i) = shared[i] * inverse;
        for (size_t j = 0; j <= i; ++j) covariance.SetSymmetric(i, j, covariance(i, j) - out.gains(c, i) * shared[j]);
      }
    }
    return determinant;
  }

  ExprMatrix Advance(const Exprs& settings, const ExprMatrix& feedback, const ExprMatrix& covariance) const {
    ExprMatrix transition(n_, n_);
    const ExprMatrix slopes = symbolic::Jacobian(eq_.Next(eq_.x, eq_.u), Join({eq_.x, eq_.u}));
    ExprMatrix motor(n_, n_);
    ExprMatrix own(n_, n_);
    for (size_t j = 0; j < m_; ++j) {
      const double range = planning::Range(eq_.task.plant.controls[j]);
      symbolic::AddOuterProducts({1, n_, slopes.Column(n_ + j)}, Exprs{range * range}, motor);
    }
    for (const Exprs& column : eq_.Noise(eq_.x, eq_.u)) symbolic::AddOuterProducts({1, n_, column}, Exprs{1}, own);
    const std::vector<bool> driven = symbolic::DependsOn(eq_.Rates(eq_.x, eq_.u, eq_.t), eq_.u);
    ExprMatrix next(n_, n_);
    for (size_t i = 0; i < n_; ++i) {
      for (size_t j = 0; j < n_; ++j) {
        transition(i, j) = slopes(i, j) + settings[kFeedback] * Dot(slopes.Row(i).last(m_), feedback.Column(j));
      }
      Exprs moved(n_);
      for (size_t j = 0; j < n_; ++j) moved[j] = Dot(transition.Row(i), covariance.Row(j));
      for (size_t j = 0; j <= i; ++j) {
        const Expr noise = Pow(settings[kMotor], 2) * motor(i, j) + Pow(settings[kOwn], 2) * own(i, j) +
                           (i == j && driven[i] ? Pow(settings[kPushes + i], 2) : 0);
        next.SetSymmetric(i, j, Dot(moved, transition.Row(j), noise));
      }
    }
    return next;
  }

  symbolic::Graph& graph_;
  planning::Equations eq_;
  size_t n_;
  size_t m_;
  size_t p_;
  Exprs observed_;
  ExprMatrix observation_{0, 0};
};

}  // namespace

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileWhitener(const model::Task& task,
                                                                         std::span<const Channel> channels,
                                                                         symbolic::Compiler& compiler) {
  std::string identity = "whiten";
  for (const Channel& channel : channels)
    identity += fmt::format("{}{} ", channel.is_output ? 'y' : 'x', channel.index);
  return compiler.Compile(identity + planning::Equations::Identity(task),
                          [&](symbolic::Graph& graph) { return Tracer(task, channels, graph).Trace(); });
}

Whitener::Whitener(std::shared_ptr<const symbolic::Program> program, const Demonstrations& demonstrations,
                   std::vector<size_t> members, Vector spreads)
    : program_(std::move(program)),
      members_(std::move(members)),
      spreads_(std::move(spreads)),
      steps_(demonstrations.trials[members_[0]].steps()),
      channels_(static_cast<int>(demonstrations.channels.size())),
      constants_(program_->ConstantsArray()),
      nodes_(program_->ArrayFor(kPredict, 1, steps_ + 1)),
      samples_(program_->ArrayFor(kPredict, 2, steps_ + 1)),
      models_(program_->ArrayFor(kTune, 1, steps_ + 1)),
      corrections_(program_->ArrayFor(kTune, 4, steps_ + 1)),
      settings_(program_->ArrayFor(kTune, 0)),
      counts_(Vector::Zero(channels_)) {
  for (int k = 0; k <= steps_; ++k) nodes_.Broadcast(k, 0, k);
  for (int lane = 0; lane < members_.size(); ++lane) {
    const Matrix& measured = demonstrations.trials[members_[lane]].measured;
    for (int k = 0; k <= steps_; ++k) {
      for (int c = 0; c < channels_; ++c) {
        if (std::isnan(measured(k, c))) continue;
        samples_.at(k, c, lane) = 1;
        samples_.at(k, channels_ + c, lane) = measured(k, c);
        if (k > 0) ++counts_[c];
      }
    }
  }
}

void Whitener::Load(int lane, const planning::Problem& problem, const planning::Plan& plan) {
  constants_.Set(0, 0, lane, program_->Constants(planning::Equations::ParameterValues(problem, steps_)));
  for (int k = 0; k <= steps_; ++k) nodes_.Set(k, 1, lane, RowOf(plan.states, k));
  for (int k = 0; k < steps_; ++k) nodes_.Set(k, 1 + plan.states.cols(), lane, RowOf(plan.controls, k));
}

void Whitener::LoadFeedback(int lane, const planning::Plan& plan) {
  for (int k = 0; k < steps_; ++k)
    nodes_.Set(k, 1 + plan.states.cols() + plan.controls.cols(), lane, RowOf(plan.gains, k));
}

void Whitener::Linearise(const Variability& variability) {
  settings_.Broadcast(0, kMotor, variability.motor);
  for (int k = 0; k <= steps_; ++k)
    program_->kernel(kLinearise)(constants_.row(), settings_.row(), nodes_.row(k), models_.row(k));
}

double Whitener::Tune(const Variability& variability) {
  const Eigen::Index n = spreads_.size();
  settings_.Broadcast(0, kFeedback, variability.feedback ? 1 : 0);
  settings_.Broadcast(0, kMotor, variability.motor);
  settings_.Broadcast(0, kOwn, variability.own);
  for (int i = 0; i < n; ++i) settings_.Broadcast(0, kPushes + i, variability.push * spreads_[i] / std::sqrt(steps_));
  for (int c = 0; c < channels_; ++c) settings_.Broadcast(0, kPushes + n + c, variability.sensors[c]);
  const LaneArray covariance = program_->ArrayFor(kTune, 3);
  for (int k = 0; k <= steps_; ++k) {
    program_->kernel(kTune)(constants_.row(), settings_.row(), models_.row(k), samples_.row(k), covariance.row(),
                            corrections_.row(k));
  }
  // The kernel leaves out the sensors' own share, which would underflow. The first node does not count, because the
  // fitted start accounts for it.
  return Vector::Map(&covariance.at(covariance.slots() - 1, 0), std::ssize(members_)).sum() +
         (2 * counts_.dot(variability.sensors.array().log().matrix()));
}

LaneArray Whitener::Errors() const {
  const LaneArray estimate = program_->ArrayFor(kPredict, 4);
  std::copy_n(&nodes_.at(1, 0), spreads_.size() * program_->lanes(), estimate.row());
  LaneArray errors = program_->ArrayFor(kPredict, 5, steps_ + 1);
  for (int k = 0; k <= steps_; ++k) {
    program_->kernel(kPredict)(constants_.row(), settings_.row(), nodes_.row(k), samples_.row(k), corrections_.row(k),
                               estimate.row(), errors.row(k), models_.row(k));
  }
  return errors;
}

void Whitener::Difference(const LaneArray& errors, const LaneArray& base, const Vector& steps) const {
  for (int lane = 0; lane < steps.size(); ++lane) {
    for (int slot = 0; slot < (steps_ + 1) * channels_; ++slot) {
      const double slope = (errors.at(slot, lane) - base.at(slot, lane)) / steps[lane];
      errors.at(slot, lane) = std::isfinite(slope) ? slope : 0;
    }
  }
}

Vector Whitener::Dot(const LaneArray& a, const LaneArray& b) const {
  const int lanes = program_->lanes();
  Vector sums = Vector::Zero(lanes);
  for (int slot = 0; slot < (steps_ + 1) * channels_; ++slot) {
    sums += Vector::Map(&a.at(slot, 0), lanes).cwiseProduct(Vector::Map(&b.at(slot, 0), lanes));
  }
  return sums.head(members_.size());
}

}  // namespace understudy::learning
