// Stores the episodes and trials of robots and stations. Nobody can fly one again, so while the database is away they
// wait in a Backlog, and the call fails with EPISODE_WAITING.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "live/backlog.h"
#include "recording/import.h"
#include "store/reader.h"
#include "store/trials.h"
#include "understudy/v1/recordings.pb.h"

namespace understudy::live {

// Any thread may use it.
class Archive {
 public:
  explicit Archive(store::Database& database) : database_(database), backlog_(kMostWaitingBytes) {}

  // Returns the recording's name, which has a number if `name` has been taken meanwhile and is not to be replaced.
  absl::StatusOr<std::string> StoreEpisode(const store::Reader& owner, v1::RecordingName name,
                                           const recording::Imported& recorded);

  // As in store/trials.h. A trial begins only once those that wait have been stored, since it would void its own last
  // attempt.
  absl::StatusOr<store::BegunTrial> BeginTrial(const std::string& participant, const std::string& robot = "");
  absl::Status FinishTrial(int64_t id, const simulation::Episode& episode, recording::Imported recorded);
  absl::Status InterruptTrial(int64_t id, std::string why, std::optional<recording::Imported> recorded = std::nullopt);

  // Returns once nothing waits, or at the deadline.
  void Drain(absl::Time deadline) { backlog_.Drain(deadline); }

 private:
  static constexpr size_t kMostWaitingBytes = 256 << 20;

  store::Database& database_;
  Backlog backlog_;
};

}  // namespace understudy::live
