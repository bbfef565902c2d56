// Adds metrics to a registry.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace understudy::jobs {

// A family, whose members differ in their labels.
prometheus::Family<prometheus::Counter>& AddCounters(prometheus::Registry& registry, const char* name,
                                                     const char* help);
prometheus::Family<prometheus::Histogram>& AddHistograms(prometheus::Registry& registry, const char* name,
                                                         const char* help);

prometheus::Counter& AddCounter(prometheus::Registry& registry, const char* name, const char* help);
prometheus::Gauge& AddGauge(prometheus::Registry& registry, const char* name, const char* help);

// From 100 microseconds to 1,000 seconds.
prometheus::Histogram::BucketBoundaries DurationBuckets();

}  // namespace understudy::jobs
