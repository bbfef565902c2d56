#include "jobs/metrics.h"

#include "jobs/instruments.h"

namespace understudy::jobs {
namespace {

prometheus::Histogram& Durations(prometheus::Registry& registry, const char* name, const char* help) {
  return AddHistograms(registry, name, help).Add({}, DurationBuckets());
}

}  // namespace

Metrics::Metrics(prometheus::Registry& registry)
    : jobs_ended(AddCounters(registry, "understudy_jobs_total", "Jobs that ended, by kind and state.")),
      workers_ended(AddCounters(registry, "understudy_worker_exits_total", "Workers that ended, by cause.")),
      kernels(AddCounters(registry, "understudy_kernels_total", "Compiled programs that workers needed, by source.")),
      queue_depth(AddGauge(registry, "understudy_queue_depth", "Parts of jobs that wait for a worker.")),
      workers(AddGauge(registry, "understudy_workers", "Worker processes that are running.")),
      busy_workers(AddGauge(registry, "understudy_workers_busy", "Workers that have a part of a job.")),
      queue_wait(Durations(registry, "understudy_queue_wait_seconds", "From storing a job to first starting it.")),
      solve(Durations(registry, "understudy_solve_seconds", "The solver's time for each part of a job.")),
      compile(Durations(registry, "understudy_compile_seconds", "Compiling, for each part that had to.")) {}

void Metrics::JobEnded(const std::string& kind, v1::Job::State state) {
  jobs_ended.Add({{"kind", kind}, {"state", v1::Job::State_Name(state)}}).Increment();
}

void Metrics::PartFinished(const v1::JobResult::Timing& timing, const symbolic::CompilerStatistics& compiler) {
  if (timing.solve_seconds() > 0) solve.Observe(timing.solve_seconds());
  if (compiler.compilations > 0) compile.Observe(compiler.seconds);
  kernels.Add({{"source", "compiler"}}).Increment(static_cast<double>(compiler.compilations));
  kernels.Add({{"source", "disk"}}).Increment(static_cast<double>(compiler.disk_hits));
  kernels.Add({{"source", "memory"}}).Increment(static_cast<double>(compiler.memory_hits));
}

}  // namespace understudy::jobs
