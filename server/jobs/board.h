// What is happening to jobs right now, which is not worth storing: who works on them, how far along, and who watches.
#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <list>
#include <map>
#include <vector>

#include "store/parts.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

// Any thread may use it.
class Board {
 public:
  // A part on a worker, for as long as this lives. `stop` may be called from any thread, and must not use the board.
  class Entry {
   public:
    Entry(Board& board, const store::Claim& claim, std::function<void()> stop);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    void Report(const v1::Job::Progress& progress);

   private:
    friend class Board;
    Board& board_;
    const store::Claim claim_;
    const std::function<void()> stop_;
    v1::Job::Progress progress_;  // Guarded by the board's mutex.
  };

  // Notices changes to a job, for as long as this lives.
  class Watcher {
   public:
    Watcher(Board& board, int64_t job);
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher();

    // Returns once the job has been announced since the last call, or the board is closed, or the time is up.
    void Wait(absl::Duration timeout);

   private:
    friend class Board;
    Board& board_;
    std::multimap<int64_t, Watcher*>::iterator position_;
    bool announced_ = false;  // Guarded by the board's mutex.
    absl::CondVar wake_;
  };

  // Wakes the job's watchers.
  void Announce(int64_t job);
  // Stops the work on a job.
  void Stop(int64_t job);
  // Stops all work, now and to come, and wakes every watcher.
  void Close();
  bool closed() const;

  // Adds the progress of the running parts to that of the finished ones.
  void AddProgress(v1::Job& job) const;
  std::vector<store::Claim> Claims() const;

 private:
  mutable absl::Mutex mutex_;
  std::list<Entry*> entries_ ABSL_GUARDED_BY(mutex_);
  std::multimap<int64_t, Watcher*> watchers_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace understudy::jobs
