// The most that a plant, a task or a scene may hold. docs/files.md lists these too.
#pragma once

#include <cstddef>

namespace understudy::model {

inline constexpr size_t kMaxFileBytes = 16 << 20;    // Also bounds the text that aliases expand to.
inline constexpr size_t kMaxYamlValues = 1'000'000;  // With aliases expanded.
inline constexpr size_t kMaxYamlDepth = 32;
inline constexpr size_t kMaxNameBytes = 100;
inline constexpr int kMaxGraphNodes = 100'000;

inline constexpr size_t kMaxStates = 64;
inline constexpr size_t kMaxControls = 64;
inline constexpr size_t kMaxParameters = 2'000;
inline constexpr size_t kMaxOutputs = 10'000;
inline constexpr size_t kMaxNoises = 128;
inline constexpr size_t kMaxMeasurements = 128;
inline constexpr size_t kMaxUses = 128;
inline constexpr size_t kMaxLinks = 256;
inline constexpr int kMaxJoints = 48;  // Mimics included.
inline constexpr size_t kMaxDoubts = 1'000;
inline constexpr size_t kMaxShapes = 256;
inline constexpr size_t kMaxShapePoints = 256;

inline constexpr size_t kMaxCosts = 256;
inline constexpr size_t kMaxConstraints = 256;
inline constexpr int kMaxSteps = 100'000;
inline constexpr size_t kMaxStarts = 100'000;
// starts * (steps + 1) * (states + controls + outputs + gains), where gains is controls * states.
inline constexpr size_t kMaxResultNumbers = 100'000'000;

inline constexpr size_t kMaxDimensions = 3;
inline constexpr size_t kMaxBodyParts = 64;
inline constexpr size_t kMaxSceneLimits = 256;
inline constexpr size_t kMaxObstacles = 256;
inline constexpr double kMinRate = 1;  // Ticks a second.
inline constexpr double kMaxRate = 2'000;
inline constexpr double kMaxDelay = 2;          // Seconds.
inline constexpr double kMaxModelError = 0.5;   // A share of each parameter.
inline constexpr double kMaxTimeLimit = 3'600;  // Seconds.

}  // namespace understudy::model
