#include "live/metrics.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "jobs/instruments.h"

namespace understudy::live {

Metrics::Metrics(prometheus::Registry& registry)
    : streams_(jobs::AddGauge(registry, "understudy_streams", "Open control streams.")),
      ticks_(jobs::AddCounter(registry, "understudy_ticks_total", "Ticks that were answered.")),
      interventions_(
          jobs::AddCounter(registry, "understudy_interventions_total", "Answers in which the pilot had no authority.")),
      uncertified_(jobs::AddCounter(registry, "understudy_ticks_uncertified_total",
                                    "The filter's answers that were not certified.")),
      superseded_(
          jobs::AddCounter(registry, "understudy_ticks_superseded_total", "Ticks passed over for a newer one.")),
      missed_(jobs::AddCounter(registry, "understudy_deadlines_missed_total",
                               "Steps that robots ended without their answer.")),
      unrecorded_(jobs::AddCounter(registry, "understudy_ticks_unrecorded_total", "Ticks that could not be recorded.")),
      decisions_(jobs::AddHistograms(registry, "understudy_decision_seconds",
                                     "The time to check a tick, decide, and make its fallback.")
                     .Add({}, std::vector<double>(kBuckets.begin(), kBuckets.end()))) {
  auto& faults =
      jobs::AddCounters(registry, "understudy_tick_faults_total", "Answered ticks that had a fault, by fault.");
  for (int fault = v1::Answer::NO_FAULT + 1; fault < faults_.size(); ++fault) {
    if (!v1::Answer::Fault_IsValid(fault)) continue;
    faults_[fault] = &faults.Add({{"fault", absl::AsciiStrToLower(v1::Answer::Fault_Name(fault))}});
  }
}

void Metrics::CountAnswer(const v1::Answer& answer, bool filtered) {
  ticks_.Increment();
  if (answer.authority() != v1::Answer::HUMAN) interventions_.Increment();
  if (filtered && !answer.certified()) uncertified_.Increment();
  if (answer.fault() != v1::Answer::NO_FAULT) faults_[answer.fault()]->Increment();
  ++unpublished_[std::ranges::lower_bound(kBuckets, answer.decision_seconds()) - kBuckets.begin()];
  unpublished_nanoseconds_ += static_cast<uint64_t>(answer.decision_seconds() * 1e9);
}

void Metrics::Publish() {
  std::vector<double> counts;
  counts.reserve(unpublished_.size());
  for (std::atomic<uint64_t>& count : unpublished_) counts.push_back(static_cast<double>(count.exchange(0)));
  decisions_.ObserveMultiple(counts, static_cast<double>(unpublished_nanoseconds_.exchange(0)) / 1e9);
}

}  // namespace understudy::live
