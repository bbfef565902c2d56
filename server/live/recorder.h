// Hands a stream's ticks to a thread of its own, which stores them. If that falls too far behind, ticks are dropped.
#pragma once

#include <absl/synchronization/mutex.h>

#include <boost/lockfree/spsc_queue.hpp>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "live/episode_writer.h"
#include "live/metrics.h"

namespace understudy::live {

// For one thread at a time.
class Recorder {
 public:
  Recorder(EpisodeWriter writer, const v1::StreamOpened& shape, Metrics& metrics);
  // Stores an episode that has not been ended.
  ~Recorder();

  // Never allocates, locks or waits. `applied` is empty if it is not known, and `answer` null if there was none.
  // A state that is an estimate is followed by its readings.
  void Add(const v1::Tick& message, const simulation::Tick& tick, std::span<const double> applied,
           const v1::Answer* answer);
  // Returns once the episode is on the disk. `state` is where it ended, or empty.
  v1::EpisodeEnded End(const v1::EndEpisode& end, std::span<const double> applied, std::span<const double> state);

 private:
  struct Ending {
    RecordedTick last;
    std::string outcome;
  };

  void Run();
  bool Pop(RecordedTick& tick);

  Metrics& metrics_;
  EpisodeWriter writer_;  // For the thread.
  boost::lockfree::spsc_queue<char> queue_;
  std::vector<char> packed_;
  uint64_t sequence_ = 0;  // Of the last tick that came, even if it was dropped.
  int64_t dropped_ = 0;

  absl::Mutex mutex_;
  std::optional<Ending> ending_ ABSL_GUARDED_BY(mutex_);
  std::optional<v1::EpisodeEnded> ended_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace understudy::live
