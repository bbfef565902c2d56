#include "cloning/demonstrations.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "recording/plant_view.h"
#include "simulation/episode_columns.h"
#include "simulation/traffic.h"

namespace understudy::cloning {
namespace {

using recording::Recording;

bool IsRandom(const model::ObstacleRule& rule) {
  const auto random = [](const model::Draw& draw) { return draw.width > 0; };
  return random(rule.radius) || std::ranges::any_of(rule.at, random) || std::ranges::any_of(rule.velocity, random);
}

absl::Status CheckSignals(const Recording& recording, const model::Plant& plant) {
  for (const std::vector<model::Signal>* signals : {&plant.states, &plant.controls}) {
    for (const model::Signal& signal : *signals) {
      if (recording.Find(signal.name) != nullptr) continue;
      return BadInput(
          {.file = recording.name},
          fmt::format("cloning needs every state and control of '{0}', but there is no '{1}'; pair a column "
                      "with it by --map {1}=COLUMN",
                      plant.name, signal.name));
    }
  }
  return absl::OkStatus();
}

Matrix DecidedControls(const recording::PlantTrial& trial, double delay) {
  const Eigen::Index steps = trial.times.size() - 1;
  const double rate = steps > 0 ? static_cast<double>(steps) / (trial.times[steps] - trial.times[0]) : 0;
  const Eigen::Index lag = std::min<Eigen::Index>(std::llround(delay * rate), steps);
  Eigen::Index end = lag;
  while (end <= steps && trial.controls.values.row(end).allFinite()) ++end;
  return trial.controls.values.middleRows(lag, end - lag);
}

bool StaysClear(const Demonstration& episode, simulation::Gauge& gauge) {
  for (size_t k = 0; k < episode.ticks(); ++k) {
    const simulation::Tick tick = episode.At(k);
    if (!(gauge.Clearance(tick.time, tick.state, tick.obstacles) > 0)) return false;
  }
  return true;
}

// Why it is not worth copying, or nothing if it is.
std::string Flaw(const Demonstration& episode, const model::Scene& scene, simulation::Gauge& gauge) {
  if (episode.outcome == "success" || (episode.outcome == "timeout" && !scene.goal)) return "";
  if (!episode.outcome.empty() && episode.outcome != "ended") return fmt::format("outcome '{}'", episode.outcome);
  return StaysClear(episode, gauge) ? "" : "broke a limit or touched an obstacle";
}

}  // namespace

simulation::Tick Demonstration::At(size_t tick) const {
  return {.time = times[tick],
          .state = RowOf(states, static_cast<Eigen::Index>(tick)),
          .obstacles = {obstacles.data() + first_obstacles[tick], obstacles.data() + first_obstacles[tick + 1]}};
}

absl::StatusOr<Demonstrations> FindDemonstrations(const Recording& recording, const simulation::World& world,
                                                  bool all) {
  const model::Scene& scene = world.scene();
  if (absl::Status status = CheckSignals(recording, scene.plant); !status.ok()) return status;
  const simulation::ObstacleColumns columns(recording, scene.dimensions);
  if (!columns.missing().empty()) {
    return BadInput({.file = recording.name, .key = columns.missing()},
                    "this obstacle needs a column of numbers of that name");
  }
  Demonstrations found;
  const bool scenes_own = columns.empty() && !scene.obstacles.empty();
  if (scenes_own && std::ranges::any_of(scene.obstacles, IsRandom)) {
    return BadInput({.file = recording.name},
                    fmt::format("the obstacles of '{}' are random, so it needs the columns obstacle.N.* to say where "
                                "they were; was it recorded in another scene?",
                                scene.name));
  }
  if (scenes_own) found.warnings.emplace_back("no obstacles were recorded, so they are taken to be the scene's own");

  std::vector<recording::PlantTrial> trials = recording::ViewForPlant({&recording, 1}, scene.plant);
  simulation::Gauge gauge(world);
  std::map<std::string, int> flaws;
  for (size_t number = 0; number < trials.size(); ++number) {
    recording::PlantTrial& trial = trials[number];
    Demonstration episode{.outcome = absl::AsciiStrToLower(simulation::OutcomeOf(recording, recording.trials[number])),
                          .times = {trial.times.begin(), trial.times.end()},
                          .states = std::move(trial.states.values),
                          .controls = DecidedControls(trial, scene.delay)};
    simulation::Traffic traffic(scene, 0);
    for (int k = 0; k < episode.ticks(); ++k) {
      columns.AppendTo(episode.obstacles, recording.trials[number].begin + k);
      if (scenes_own) {
        std::ranges::copy(traffic.At(episode.times[k] - episode.times[0], RowOf(episode.states, k)),
                          std::back_inserter(episode.obstacles));
      }
      episode.first_obstacles.push_back(episode.obstacles.size());
    }
    const bool usable = episode.controls.rows() > 0 && episode.states.allFinite();
    const std::string flaw = !usable ? "no complete row" : all ? "" : Flaw(episode, scene, gauge);
    if (flaw.empty()) {
      found.episodes.push_back(std::move(episode));
    } else {
      ++flaws[flaw];
      ++found.skipped;
    }
  }
  if (found.episodes.size() >= 2) return found;
  std::string reasons;
  for (const auto& [flaw, count] : flaws) {
    if (reasons.size() < 200) reasons += fmt::format("{}{}: {}", reasons.empty() ? " (" : "; ", flaw, count);
  }
  if (!flaws.empty()) reasons += all ? ")" : "); record more, or give --all-episodes";
  return BadInput({.file = recording.name},
                  fmt::format("cloning needs two successful episodes, one to train on and one to validate, but there "
                              "are {} of {}{}",
                              found.episodes.size(), trials.size(), reasons));
}

}  // namespace understudy::cloning
