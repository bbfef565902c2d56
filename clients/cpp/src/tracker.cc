#include "understudy/tracker.h"

#include <cmath>
#include <utility>

#include "numbers.h"
#include "understudy/v1/control.grpc.pb.h"

namespace understudy::client {
namespace {

constexpr double kFirstSpread = 50;  // Of an estimate, in the start's tolerances.

}  // namespace

v1::ExecutablePlan DownloadPlan(const Connection& connection, int64_t job, int index) {
  v1::PlanChoice choice;
  choice.set_job(job);
  choice.set_index(index);
  const auto context = connection.NewContext();
  context->set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  v1::ExecutablePlan plan;
  const grpc::Status status = v1::Control::Stub(connection.channel()).DownloadPlan(context.get(), choice, &plan);
  if (!status.ok()) throw connection.Explain(status);
  return plan;
}

Tracker::Tracker(v1::ExecutablePlan plan, std::vector<double> idle_control, bool full_state)
    : plan_(std::move(plan)),
      limits_{{plan_.control_min().begin(), plan_.control_min().end()},
              {plan_.control_max().begin(), plan_.control_max().end()},
              {plan_.control_rate().begin(), plan_.control_rate().end()}},
      applied_(std::move(idle_control)) {
  if (!plan_.refusal().empty()) throw Error(grpc::FAILED_PRECONDITION, "PLAN_REFUSED", plan_.refusal());
  const v1::FeedbackTable& table = plan_.table();
  if (!IsSound(table, plan_.start_tolerance().size(), limits_.min.size()) || limits_.max.size() != limits_.min.size() ||
      plan_.tracking_tolerance().size() != plan_.start_tolerance().size() || limits_.rate.size() > limits_.min.size() ||
      (table.has_observer() && !HasObserver(table, table.observer().noise().size()))) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", "the plan's arrays are incomplete; get it with DownloadPlan");
  }
  if (table.has_observer() && !full_state) estimate_.emplace();
  if (applied_.empty() && !estimate_)
    applied_.assign(table.controls().data(), table.controls().data() + limits_.min.size());
  if (!IsFinite(applied_, limits_.min.size())) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", "idle_control must be one finite number for each control");
  }
  if (table.times().size() > 1) interval_ = table.times(1) - table.times(0);
  command_.control.reserve(limits_.min.size());
}

const Tracker::Command& Tracker::Step(double time, const std::vector<double>& state) {
  const std::vector<double>* seen = nullptr;
  if (start_) {
    const bool rises = std::isfinite(time) && time - *start_ > elapsed_;
    if (rises) interval_ = time - *start_ - elapsed_;
    elapsed_ = rises ? time - *start_ : elapsed_ + interval_;
    seen = &Observe(state, interval_);
    command_.stray_state = FirstStray(*seen, plan_.tracking_tolerance());
  } else {
    const double waited = time - std::exchange(waited_until_, time);
    if (waited > 0 && waited < interval_) interval_ = waited;
    seen = &Observe(state, waited);
    command_.stray_state = FirstStray(*seen, plan_.start_tolerance());
    if (command_.stray_state >= 0 || !std::isfinite(time) || !CanReachTheStart()) return command_;
    start_ = time;
  }
  Evaluate(plan_.table(), limits_, elapsed_ + kTimeRounding, *seen, command_.control);
  Slew(limits_, applied_, interval_, plan_.longest_period(), command_.control);
  applied_ = command_.control;
  command_.finished = elapsed_ >= plan_.rest_time();
  return command_;
}

const std::vector<double>& Tracker::Observe(const std::vector<double>& sensed, double seconds) {
  if (!estimate_) return sensed;
  const size_t n = plan_.start_tolerance().size();
  if (!start_ && !IsFinite(estimate_->state, n)) {
    estimate_->state.assign(plan_.table().states().data(), plan_.table().states().data() + n);
    estimate_->covariance.assign(n * n, 0);
    for (size_t i = 0; i < n; ++i) {
      estimate_->covariance[i * (n + 1)] = std::pow(kFirstSpread * plan_.start_tolerance().data()[i], 2);
    }
    seconds = 0;
  }
  estimate_->Step(plan_.table(), elapsed_ - kTimeRounding, seconds, applied_, sensed);
  return estimate_->state;
}

bool Tracker::CanReachTheStart() const {
  for (size_t i = 0; i < limits_.rate.size(); ++i) {
    const double distance = std::abs(plan_.table().controls().data()[i] - applied_[i]);
    if (distance > limits_.rate[i] * (plan_.longest_period() + kTimeRounding)) return false;
  }
  return true;
}

// A robot is at the start only if it is still within the tolerance with the estimate's error added.
int Tracker::FirstStray(const std::vector<double>& state,
                        const google::protobuf::RepeatedField<double>& tolerance) const {
  const int n = tolerance.size();
  if (state.size() != static_cast<size_t>(n)) return 0;
  for (int j = 0; j < n; ++j) {
    const double doubt = estimate_ && !start_ ? std::sqrt(estimate_->covariance[static_cast<size_t>(j) * (n + 1)]) : 0;
    if (!(std::abs(Deviation(plan_.table(), elapsed_ + kTimeRounding, j, state[j])) + doubt <= tolerance[j])) return j;
  }
  return -1;
}

}  // namespace understudy::client
