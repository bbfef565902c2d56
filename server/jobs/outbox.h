// What the other processes on a shared database are still to be told. Any thread may use it, and none waits.
#pragma once

#include <absl/synchronization/mutex.h>

#include <compare>
#include <cstdint>
#include <set>

namespace understudy::jobs {

struct News {
  enum Kind : char {
    kChanged = 'c',  // The job's state or progress.
    kStopped = 's',  // The job has been cancelled or has failed.
    kWork = 'w',     // Parts wait that no worker here was free for.
    kUrgent = 'u',   // The same, and they are urgent.
  };
  Kind kind = kWork;
  int64_t job = 0;

  auto operator<=>(const News&) const = default;
};

class Outbox {
 public:
  // Unless it is `used`, it drops everything.
  explicit Outbox(bool used);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox();

  void Put(News news);
  std::set<News> Take();

  // Can be read while there is something to take.
  int descriptor() const { return descriptor_; }

 private:
  const int descriptor_;
  absl::Mutex mutex_;
  std::set<News> news_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::jobs
