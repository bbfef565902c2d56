// The metrics of jobs and workers. docs/server.md lists them.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

#include "symbolic/compiler.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::jobs {

struct Metrics {
  explicit Metrics(prometheus::Registry& registry);

  void JobEnded(const std::string& kind, v1::Job::State state);
  void PartFinished(const v1::JobResult::Timing& timing, const symbolic::CompilerStatistics& compiler);

  prometheus::Family<prometheus::Counter>& jobs_ended;
  prometheus::Family<prometheus::Counter>& workers_ended;
  prometheus::Family<prometheus::Counter>& kernels;
  prometheus::Gauge& queue_depth;
  prometheus::Gauge& workers;
  prometheus::Gauge& busy_workers;
  prometheus::Histogram& queue_wait;
  prometheus::Histogram& solve;
  prometheus::Histogram& compile;
};

}  // namespace understudy::jobs
