// An episode with a gamepad for its pilot: its methods of assistance, its frames and its record. It has no clock.
#pragma once

#include <absl/status/status.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "live/stages.h"
#include "simulation/gamepad.h"
#include "simulation/recorder.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

// For one thread at a time.
class Cockpit final : private simulation::Arbiter {
 public:
  // What the pilot learns of the assistance.
  enum class Shown : uint8_t { kNothing, kInterventions, kEverything };

  struct Setup {
    std::shared_ptr<Stage> stage;
    std::shared_ptr<const simulation::World> world;
    std::map<std::string, std::unique_ptr<simulation::Arbiter>> methods;
    std::string method;  // To begin with.
    simulation::Conditions conditions;
    uint64_t seed = 0;
    Shown shown = Shown::kEverything;
    bool record = false;
  };

  explicit Cockpit(Setup setup);

  // All but the time scale.
  v1::FlightOpened Opened();
  absl::Status Hold(const v1::FlyRequest::Input& input);
  absl::Status Assist(const std::string& method);
  // Marks the next tick in the record.
  void NotePause() { paused_ = true; }

  void Step() { stepper_.Step(); }
  bool over() const { return stepper_.over(); }
  const simulation::Episode& episode() const { return stepper_.episode(); }
  double time() const { return stepper_.now().time; }
  double rate() const { return setup_.world->scene().rate; }
  Shown shown() const { return setup_.shown; }

  // The present, with any intervention since the last frame.
  v1::Frame Frame();
  // Once. Empty if it keeps no record.
  std::optional<recording::Imported> Record(std::string_view outcome);

 private:
  simulation::Decision Decide(const simulation::Tick& tick) override;
  void Reset() override {}
  void Note(const simulation::Tick& tick, const simulation::Decision& decision, std::span<const double> acted);

  Setup setup_;
  simulation::Gamepad gamepad_;
  std::optional<simulation::Recorder> recorder_;
  simulation::Arbiter* chosen_;
  simulation::Arbiter* deciding_ = nullptr;  // The one that made the last decision.
  uint32_t sequence_ = 0;
  bool paused_ = false;
  // Of the last tick.
  std::vector<double> acted_;
  std::string_view reason_;
  bool intervened_ = false;
  simulation::Stepper stepper_;
};

}  // namespace understudy::live
