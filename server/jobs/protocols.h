// The protocols that requests hold, and the results of the studies that run them.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "jobs/queue.h"
#include "model/scene.h"
#include "simulation/sketch.h"
#include "store/reader.h"
#include "study/protocol.h"
#include "understudy/v1/protocols.pb.h"

namespace understudy::jobs {

// How many trials of each scene under each condition a report draws.
inline constexpr int kTrialsDrawn = 10;

// Reads the protocol, pins and checks each of its scenes, and registers them if it uses the filter. See Register.
absl::StatusOr<study::Protocol> Pin(Queue& queue, v1::ProtocolChoice& choice, store::Reader& owner,
                                    const std::function<bool()>& keep_waiting);

v1::StudyResult::Scene DescribeScene(const model::Scene& scene, const v1::SceneChoice& pinned);
v1::StudyResult::Path PathOf(const v1::Trial& trial, const simulation::Sketch& sketch);

// A stored study's trials and answers, for one of its members; with its scenes in full and its paths if `drawn`.
absl::StatusOr<v1::StudyResult> ReadStudy(store::Database& database, const std::string& study,
                                          const std::string& reader, bool drawn);

}  // namespace understudy::jobs
