// A robot's control loop under the server's assistance. None of this replaces a hardware emergency stop.
//
//   Stream stream(Connection(), Assist("lander-gap"));
//   while (running) robot.Apply(stream.Step(robot.Time(), robot.State(), pilot.Input()).control);
//
// control.proto says exactly what a step does.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "understudy/connection.h"
#include "understudy/v1/control.pb.h"

namespace understudy::client {

// Requests to open a stream. Set their other fields, such as `record` and `lockstep`, as you need.
v1::OpenStream Assist(const std::string& scene, v1::OpenStream::Method method = v1::OpenStream::FILTER);
// The stored policy takes the pilot's place, so step with an empty input.
v1::OpenStream FlyPolicy(const std::string& policy, const std::string& scene,
                         v1::OpenStream::Method method = v1::OpenStream::FILTER);
// `idle_control` is what the robot runs until the plan begins. With a scene too, the plan runs under the filter.
v1::OpenStream RunPlan(int64_t job, const std::vector<double>& idle_control);
// The next trial of the participant with this code, in the scene and under the method that their study sets. End it
// with EndEpisode and "success", "crash" or "timeout". It is never reopened: after a broken link the robot comes to
// rest.
v1::OpenStream Trial(const std::string& participant);

// In seconds.
struct Timing {
  double deadline = 0;  // The longest that a step takes; at most 1. 0 for half of the scene's period.
  double robot_delay =
      0;                 // What the robot's own sensors and drives add, from measuring a state to acting on a control.
  double patience = 60;  // For opening, which may have to register the scene, and for ending an episode.
};

struct Obstacle {
  std::vector<double> at;
  double radius = 0;
  std::vector<double> velocity = {};  // Empty if it stands still.
};

enum class Arming : uint8_t {
  kArmed,
  kStopping,  // The pilot is ignored, and the robot is being brought to rest.
  kHolding,   // The fallback holds it at rest until Arm is called.
};

struct Decision {
  enum class Source : uint8_t {
    kAnswer,         // The server's answer to this step.
    kEarlierAnswer,  // Its answer to an earlier one, made for a link as slow as this.
    kFallback,       // This library, by itself.
  };

  std::vector<double> control;  // Always finite, within the limits, and the thing to apply.
  Source source = Source::kFallback;
  Arming arming = Arming::kArmed;
  bool connected = false;
  // The answer that gave the control: who had authority and why, the clearance, and whether safety was certified.
  // Null for the fallback.
  const v1::Answer* answer = nullptr;
  // What the server found wrong with the newest tick that it answered during this step.
  v1::Answer::Fault fault = v1::Answer::NO_FAULT;
  double waited = 0;  // Seconds.
};

// For one thread at a time, except for Stop and Arm. It starts no thread of its own.
class Stream {
 public:
  // Returns once the server is ready for the first step, or throws.
  Stream(const Connection& connection, const v1::OpenStream& request, const Timing& timing = {});
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  // Does not bring the robot to rest: call Stop first, and go on stepping until it is holding.
  ~Stream();

  const v1::StreamOpened& opened() const;

  // Never throws and, unless in lock-step, returns by the deadline. `time` is when the state was measured, in seconds.
  // If opened().measurements() has any, `state` holds those instead, and the answer has the estimate.
  // An empty input means none. The result is valid until the next step.
  const Decision& Step(double time, const std::vector<double>& state, const std::vector<double>& input);
  // These obstacles, even if there are none, replace the scene's own.
  const Decision& Step(double time, const std::vector<double>& state, const std::vector<double>& input,
                       const std::vector<Obstacle>& obstacles);

  // Call these before a step. Each counts for that step alone.
  // For a stream that was opened with a `sensor`: a scan that has come since the last step.
  void ReportScan(const v1::Scan& scan);
  // If `opened().needs_dead_man`, a step without this counts as released.
  void ReportDeadMan(bool held);

  // Call this after a step if the robot applied something else than its control; with nothing if you cannot say what.
  void ReportApplied(const std::vector<double>& control);

  // These act from the next step, and any thread or a signal handler may call them. If both are, Stop wins.
  void Stop();
  void Arm();

  // Returns once the episode's recording is on the server's disk, or throws. It waits, so the robot must be parked.
  // `time` and `state` say where the last step led. The next step begins another episode, on any clock.
  v1::EpisodeEnded EndEpisode(const std::string& outcome = "", double time = 0, const std::vector<double>& state = {});

  // Why the link last broke, until it is mended.
  std::optional<Error> link_error() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace understudy::client
