// What the jobs that simulate or draw episodes share.
#pragma once

#include <memory>

#include "jobs/kinds.h"
#include "simulation/episode.h"
#include "simulation/recorded_episode.h"
#include "simulation/recorder.h"
#include "simulation/sketch.h"

namespace understudy::jobs {

// Refuses a name that will not do, and more episodes than one recording could hold.
absl::Status CheckRecording(const v1::RecordingName& name, int64_t episodes, const model::Scene& scene,
                            const PrepareContext& context);

// Only the filter needs `registration`.
absl::StatusOr<std::unique_ptr<simulation::Arbiter>> MakeArbiter(const v1::TrialsOptions& options,
                                                                 const v1::Registration& registration,
                                                                 const std::shared_ptr<const simulation::World>& world,
                                                                 symbolic::Compiler& compiler);

simulation::Sketch SketchOf(simulation::RecordedEpisode& episode, const model::Scene& scene);

// RunEpisode, into a sketch and a recorder, each of which may be null.
simulation::Episode FlyEpisode(const simulation::World& world, simulation::Pilot& pilot, simulation::Arbiter& arbiter,
                               const simulation::Conditions& conditions, uint64_t seed, simulation::Sketch* sketch,
                               simulation::Recorder* recorder);

}  // namespace understudy::jobs
