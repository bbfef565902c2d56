#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/plan_options.h"

namespace understudy::cli {

void AddPlanCommand(Command& program) {
  Command command = program.Add("plan", "Find the best movement and feedback law from each start of a task");
  auto& plan = command.Make<PlanOptions>();
  auto& job = command.Make<JobOptions>();
  auto& executable = command.Make<bool>();
  plan.AddTo(command);
  command.Flag("--executable", executable, kExecutableHelp);
  job.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_plan() = plan.Read();
    request.mutable_plan()->set_executable(executable);
    return RunJob(session, std::move(request), job);
  });
}

}  // namespace understudy::cli
