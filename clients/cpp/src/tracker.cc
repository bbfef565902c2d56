#include "understudy/tracker.h"

#include <cmath>
#include <utility>

#include "numbers.h"
#include "understudy/v1/control.grpc.pb.h"

namespace understudy::client {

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

Tracker::Tracker(v1::ExecutablePlan plan)
    : plan_(std::move(plan)),
      limits_{{plan_.control_min().begin(), plan_.control_min().end()},
              {plan_.control_max().begin(), plan_.control_max().end()}} {
  if (!plan_.refusal().empty()) throw Error(grpc::FAILED_PRECONDITION, "PLAN_REFUSED", plan_.refusal());
  const v1::FeedbackTable& table = plan_.table();
  if (!IsSound(table, plan_.start_tolerance().size(), limits_.min.size()) || limits_.max.size() != limits_.min.size() ||
      plan_.tracking_tolerance().size() != plan_.start_tolerance().size()) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", "the plan's arrays are incomplete; get it with DownloadPlan");
  }
  if (table.times().size() > 1) interval_ = table.times(1) - table.times(0);
  command_.control.reserve(limits_.min.size());
}

const Tracker::Command& Tracker::Step(double time, const std::vector<double>& state) {
  if (start_) {
    const bool rises = std::isfinite(time) && time - *start_ > elapsed_;
    if (rises) interval_ = time - *start_ - elapsed_;
    elapsed_ = rises ? time - *start_ : elapsed_ + interval_;
    command_.stray_state = FirstStray(state, plan_.tracking_tolerance());
  } else {
    command_.stray_state = FirstStray(state, plan_.start_tolerance());
    if (command_.stray_state >= 0 || !std::isfinite(time)) return command_;
    start_ = time;
  }
  Evaluate(plan_.table(), limits_, elapsed_ + kTimeRounding, state, command_.control);
  command_.finished = elapsed_ >= plan_.rest_time();
  return command_;
}

int Tracker::FirstStray(const std::vector<double>& state,
                        const google::protobuf::RepeatedField<double>& tolerance) const {
  const int n = tolerance.size();
  if (state.size() != static_cast<size_t>(n)) return 0;
  const double* reference = plan_.table().states().data() + RowAt(plan_.table(), elapsed_ + kTimeRounding) * n;
  for (int j = 0; j < n; ++j) {
    if (!(std::abs(state[j] - reference[j]) <= tolerance[j])) return j;
  }
  return -1;
}

}  // namespace understudy::client
