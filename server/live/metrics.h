// The metrics of control streams. docs/server.md lists them.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "understudy/v1/control.pb.h"

namespace understudy::live {

// Any thread may use it, and only Publish takes a lock.
class Metrics {
 public:
  explicit Metrics(prometheus::Registry& registry);

  // `filtered` is whether the stream's method certifies at all.
  void CountAnswer(const v1::Answer& answer, bool filtered);
  void CountSuperseded() { superseded_.Increment(); }
  void CountMissed(uint64_t deadlines) { missed_.Increment(static_cast<double>(deadlines)); }
  void CountUnrecorded(int64_t ticks) { unrecorded_.Increment(static_cast<double>(ticks)); }
  prometheus::Gauge& streams() { return streams_; }

  // Moves the decision times into their histogram, which has a lock.
  void Publish();

 private:
  static constexpr std::array kBuckets = {1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 1e-2, 1e-1};

  prometheus::Gauge& streams_;
  prometheus::Counter& ticks_;
  prometheus::Counter& interventions_;
  prometheus::Counter& uncertified_;
  prometheus::Counter& superseded_;
  prometheus::Counter& missed_;
  prometheus::Counter& unrecorded_;
  std::array<prometheus::Counter*, v1::Answer::Fault_ARRAYSIZE> faults_{};
  prometheus::Histogram& decisions_;
  std::array<std::atomic<uint64_t>, kBuckets.size() + 1> unpublished_{};
  std::atomic<uint64_t> unpublished_nanoseconds_ = 0;
};

}  // namespace understudy::live
