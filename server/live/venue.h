// What robots' streams and stations' flights share. It must outlive them.
#pragma once

#include <filesystem>

#include "jobs/queue.h"
#include "live/archive.h"
#include "live/open_trials.h"
#include "live/stages.h"

namespace understudy::live {

struct Venue {
  Venue(jobs::Queue& queue, const std::filesystem::path& kernel_cache)
      : queue(queue), kernel_cache(kernel_cache), stages(kernel_cache), archive(queue.database()) {}

  // Refuses further trials, and returns when those under way have ended and all episodes are stored, or at the
  // deadline.
  void Drain(absl::Time deadline) {
    trials.Drain(deadline);
    archive.Drain(deadline);
  }

  jobs::Queue& queue;
  const std::filesystem::path kernel_cache;
  Stages stages;
  OpenTrials trials;
  Archive archive;
};

}  // namespace understudy::live
