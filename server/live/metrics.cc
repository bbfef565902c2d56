#include "live/metrics.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

namespace understudy::live {
namespace {

prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics(prometheus::Registry& registry)
    : streams_(
          prometheus::BuildGauge().Name("understudy_streams").Help("Open control streams.").Register(registry).Add({})),
      ticks_(Counters(registry, "understudy_ticks_total", "Ticks that were answered.").Add({})),
      interventions_(
          Counters(registry, "understudy_interventions_total", "Answers in which the pilot had no authority.").Add({})),
      uncertified_(
          Counters(registry, "understudy_ticks_uncertified_total", "The filter's answers that were not certified.")
              .Add({})),
      superseded_(
          Counters(registry, "understudy_ticks_superseded_total", "Ticks passed over for a newer one.").Add({})),
      missed_(Counters(registry, "understudy_deadlines_missed_total", "Steps that robots ended without their answer.")
                  .Add({})),
      unrecorded_(Counters(registry, "understudy_ticks_unrecorded_total", "Ticks that could not be recorded.").Add({})),
      decisions_(prometheus::BuildHistogram()
                     .Name("understudy_decision_seconds")
                     .Help("The time to check a tick, decide, and make its fallback.")
                     .Register(registry)
                     .Add({}, std::vector<double>(kBuckets.begin(), kBuckets.end()))) {
  auto& faults = Counters(registry, "understudy_tick_faults_total", "Answered ticks that had a fault, by fault.");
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
