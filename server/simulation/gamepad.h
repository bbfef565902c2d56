// A person at a gamepad, as a pilot.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/scene.h"
#include "simulation/episode.h"
#include "symbolic/tape.h"

namespace understudy::simulation {

using Axes = std::array<double, model::kAxisNames.size()>;

// For each axis, the indices of the controls that it moves.
std::array<std::vector<size_t>, model::kAxisNames.size()> ControlsByAxis(const model::Scene& scene);

// Follows the scene's `inputs`. Without any, the first controls get an axis each, which moves them from the control
// that holds the plant at rest to either limit. Nothing then steadies the plant, since that would be assistance.
class Gamepad final : public Pilot {
 public:
  explicit Gamepad(const World& world);

  // Finite numbers. Those left off are zero, and those out of range are clipped.
  void Hold(std::span<const double> axes);
  // Before the dead zone.
  const Axes& axes() const { return axes_; }
  // What the last tick asked for. Empty before the first.
  std::span<const double> asked() const { return control_; }

  void Begin(uint64_t) override {}
  std::span<const double> Fly(const Tick& tick) override;
  bool seeks_goal() const override { return true; }

 private:
  const World& world_;
  std::optional<symbolic::Tape> inputs_;
  Axes axes_{};
  std::vector<double> control_;
};

}  // namespace understudy::simulation
