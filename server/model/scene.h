// A validated scene: what is safe for a plant, and what counts as success.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/plant.h"
#include "model/task.h"

namespace understudy::model {

// A circle or sphere of the robot. Its centre uses no control.
struct BodyPart {
  symbolic::Exprs at;
  double radius = 0;
};

// `base`, which may use the state, plus a uniform number from 0 to `width`.
struct Draw {
  symbolic::Expr base;
  double width = 0;
};

struct ObstacleRule {
  std::vector<Draw> at;
  std::vector<Draw> velocity;  // Zeros when the file gives none.
  Draw radius;
  double every = kUnlimited;  // Seconds after which it is launched again.
};

// A gamepad's axes: the sticks run from -1 to 1, positive to the right and forward, and the triggers from 0 to 1.
inline constexpr std::array<std::string_view, 6> kAxisNames = {"left_x",  "left_y",       "right_x",
                                                               "right_y", "left_trigger", "right_trigger"};

inline constexpr double kDefaultDeadZone = 0.1;

// How a gamepad drives the plant.
struct Inputs {
  double dead_zone = 0;           // An axis that is nearer to zero than this counts as zero.
  symbolic::Exprs axes;           // A variable for each of kAxisNames.
  std::vector<Formula> controls;  // One for each control: of the axes, the state, the parameters and the time.
};

// How the safety filter takes over.
struct Intervention {
  bool nearest = false;       // With the nearest safe input, rather than by switching to a backup.
  double speed = kUnlimited;  // To which a backup may drive any part of the body.
  double jerk = kUnlimited;   // That it may add to any part's motion.
};

// What the filter may do while the pilot's dead-man input is released.
enum class DeadMan : uint8_t { kNone, kBrake, kEvade };

struct Scene {
  std::string name;
  std::string description;
  std::string file;    // For messages.
  Plant plant;         // Its graph holds the scene's expressions too.
  double rate = 0;     // Ticks a second.
  int dimensions = 0;  // Of the body and the obstacles: 1 to 3, or 0 without a body.
  std::vector<BodyPart> body;
  std::vector<Formula> limits;  // Each must stay above zero, and uses no control. The plant's own limits apply too.
  double margin = 0;            // Above zero. 1 for a scene with no body and no limits of its own.
  double delay = 0;             // Seconds.
  double model_error = 0;       // Each parameter may be off by this share.
  std::vector<Draw> start;      // One for each state; every `base` is a number.
  std::optional<Formula> goal;  // Uses no control.
  double time_limit = 0;
  std::vector<ObstacleRule> obstacles;
  Intervention intervention;
  DeadMan dead_man = DeadMan::kNone;
  std::optional<Inputs> inputs;
  std::vector<Shape> look;  // Drawn behind the plant's.
  // The texts of its file and its plant's, which an episode's recording keeps.
  std::string text;
  std::string plant_text;
};

// What a scene file says that needs no plant to be read.
struct SceneHeading {
  std::string name;
  std::string description;
  PlantReference plant;
};
absl::StatusOr<SceneHeading> ReadSceneHeading(const Source& scene);

// Reads a scene for the given plant, whichever plant it names itself.
absl::StatusOr<Scene> ReadScene(const Source& scene, const Source& plant);

}  // namespace understudy::model
