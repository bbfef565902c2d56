// The open streams, and how each is doing, for people to watch.
#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <cmath>
#include <memory>
#include <vector>

#include "understudy/v1/robots.pb.h"

namespace understudy::live {

// One thread notes and any may read. Noting is a few plain stores, with no lock or fence.
class Vitals {
 public:
  explicit Vitals(v1::Robot identity) : identity_(std::move(identity)) {}

  // `filtered` is whether the stream's method certifies at all.
  void Note(const v1::Tick& tick, const v1::Answer& answer, bool filtered);
  v1::Robot Read() const;

 private:
  const v1::Robot identity_;
  std::atomic<uint64_t> ticks_ = 0, interventions_ = 0, uncertified_ = 0, missed_deadlines_ = 0;
  std::atomic<double> least_clearance_ = INFINITY, clearance_ = NAN, decision_seconds_ = 0, delay_ = 0;
  std::atomic<v1::Answer::Authority> authority_{};
  std::atomic<v1::Answer::Reason> reason_{};
  std::atomic<v1::Answer::Fault> fault_{};
};

// Any thread may use it.
class Roster {
 public:
  // The robot gets its id and time, and is listed for as long as the result lives.
  std::shared_ptr<Vitals> Enter(v1::Robot identity);
  v1::ListRobotsResponse List() const;

 private:
  mutable absl::Mutex mutex_;
  int64_t last_id_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<std::weak_ptr<const Vitals>> robots_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace understudy::live
