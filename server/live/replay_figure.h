#pragma once

#include <vector>

#include "model/scene.h"
#include "report/figure.h"
#include "simulation/recorded_episode.h"
#include "understudy/v1/flights.pb.h"

namespace understudy::live {

// One episode: its path with the interventions marked, its clearance, and its controls as asked for and as applied.
std::vector<report::Figure> DrawReplay(simulation::RecordedEpisode& episode, const model::Scene& scene,
                                       const v1::Scenery& scenery);

}  // namespace understudy::live
