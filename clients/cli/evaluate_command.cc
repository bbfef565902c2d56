#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/plan_options.h"
#include "cli/recording_options.h"

namespace understudy::cli {
namespace {

struct EvaluateCommand {
  TaskOptions task;
  RecordingOptions recordings;
  std::vector<std::string> demonstrations;
  int64_t plan = 0;
  JobOptions job;
};

}  // namespace

void AddEvaluateCommand(Command& program) {
  Command command = program.Add("evaluate", "Score executed runs by a task's cost terms, and draw them over the plan");
  auto& options = command.Make<EvaluateCommand>();
  options.task.AddTo(command);
  command.Option("--plan", "JOB", options.plan, "Use the plans, plant and weights of this plan or transfer job");
  command.Option("--demonstration", "RECORDING,...", options.demonstrations, "Draw these too, as they are");
  options.recordings.AddTo(command);
  options.job.AddTo(command, "--table saves the scores");
  command.Does([&](Session& session) {
    if (options.plan != 0 && !options.task.plant.empty())
      throw UsageFailure("--plan brings its own plant; leave out --plant");
    v1::JobRequest request;
    v1::EvaluateRequest& evaluate = *request.mutable_evaluate();
    *evaluate.mutable_task() = options.task.Read();
    evaluate.set_plan_job(options.plan);
    *evaluate.mutable_recordings() = options.recordings.Read(session);
    if (!options.demonstrations.empty())
      *evaluate.mutable_demonstrations() = ChooseRecordings(session, options.demonstrations);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli
