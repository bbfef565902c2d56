// What is happening to jobs right now, which is not worth storing: who works on them, how far along, and who watches.
#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <list>
#include <map>
#include <vector>

#include "jobs/outbox.h"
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

  explicit Board(Outbox& outbox) : outbox_(outbox) {}

  // Wakes the job's watchers, in every process.
  void Announce(int64_t job);
  // Stops the work on a job, in every process or in this one.
  void Stop(int64_t job);
  void StopHere(int64_t job);
  // Stops the work under a claim that has been revoked.
  void Stop(const store::Claim& claim);
  // Stops all work, now and to come, and wakes every watcher.
  void Close();
  bool closed() const;

  // Adds the progress of the running parts to that of the finished ones.
  void AddProgress(v1::Job& job) const;
  std::vector<store::Claim> Claims() const;

  // That of the job's parts that run in this process, whose fractions are summed.
  v1::Job::Progress ProgressHere(int64_t job) const;
  // Notes what ProgressHere gave in another process, until that says more or `lifetime` has passed.
  void SetProgressElsewhere(int64_t job, int process, v1::Job::Progress progress, absl::Duration lifetime);

 private:
  struct Elsewhere {
    v1::Job::Progress progress;
    absl::Time expiry;
  };

  void WakeWatchers(int64_t job) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Outbox& outbox_;
  mutable absl::Mutex mutex_;
  std::map<std::pair<int64_t, int>, Elsewhere> elsewhere_ ABSL_GUARDED_BY(mutex_);  // By job and process.
  std::list<Entry*> entries_ ABSL_GUARDED_BY(mutex_);
  std::multimap<int64_t, Watcher*> watchers_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace understudy::jobs
