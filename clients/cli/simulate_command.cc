#include <algorithm>

#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/plan_options.h"

namespace understudy::cli {
namespace {

constexpr int kRolloutsToPlot = 8;

struct SimulateOptions {
  int Kept() const {
    if (keep) return *keep;
    if (!job.output.recording.empty()) return rollouts;
    return job.output.plot.empty() ? 0 : std::min(rollouts, kRolloutsToPlot);
  }

  PlanOptions plan;
  JobOptions job;
  int rollouts = 1000;
  uint64_t seed = 0;
  std::optional<int> keep;
};

}  // namespace

void AddSimulateCommand(Command& program) {
  Command command = program.Add("simulate", "Plan a task, then run each feedback law under the plant's noise");
  auto& options = command.Make<SimulateOptions>();
  command.Option("--rollouts", "N", options.rollouts, "How many runs from each start (1000)");
  command.Option("--seed", "S", options.seed, "The same seed gives the same noise (0)");
  command.Option("--keep", "N", options.keep, "How many of them to keep whole (all with --out, 8 with --plot, else 0)");
  options.plan.AddTo(command);
  options.job.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_simulate()->mutable_plan() = options.plan.Read();
    v1::RolloutOptions& rollouts = *request.mutable_simulate()->mutable_options();
    rollouts.set_rollouts(options.rollouts);
    rollouts.set_seed(options.seed);
    rollouts.set_keep(options.Kept());
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli
