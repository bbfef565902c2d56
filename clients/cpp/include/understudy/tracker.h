// Runs a plan on the robot itself, with no server. Nothing then checks it against obstacles.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "understudy/connection.h"
#include "understudy/estimate.h"
#include "understudy/feedback.h"

namespace understudy::client {

// The executable plan from the start numbered `index` of a job. Throws if there is none, or if it must not run.
v1::ExecutablePlan DownloadPlan(const Connection& connection, int64_t job, int index = 0);

class Tracker {
 public:
  struct Command {
    // Empty for as long as the plan is refused, because the robot, or a control with a max_rate, is not at its start.
    std::vector<double> control;
    // The first state that is too far from the start, or further from the plan than was verified; or -1.
    int stray_state = -1;
    // The plan has ended, and the control holds the robot at rest.
    bool finished = false;
  };

  // Throws if the plan was refused or is malformed. `idle_control` is what the robot runs until the plan begins. If the
  // plant declares measurements, it is required, and steps take those in place of the state unless `full_state`.
  explicit Tracker(v1::ExecutablePlan plan, std::vector<double> idle_control = {}, bool full_state = false);

  // The plan begins at the first step that finds the robot at its start. A time that is not finite or does not rise
  // moves the plan on as much as the last step did, so that it still reaches its stop. Valid until the next step.
  const Command& Step(double time, const std::vector<double>& state);

 private:
  const std::vector<double>& Observe(const std::vector<double>& sensed, double seconds);
  bool CanReachTheStart() const;
  int FirstStray(const std::vector<double>& state, const google::protobuf::RepeatedField<double>& tolerance) const;

  v1::ExecutablePlan plan_;
  Limits limits_;
  std::vector<double> applied_;
  std::optional<Estimate> estimate_;
  double waited_until_ = NAN;  // The time of the last step before the start.
  std::optional<double> start_;
  double elapsed_ = 0;
  double interval_ = 0;
  Command command_;
};

}  // namespace understudy::client
