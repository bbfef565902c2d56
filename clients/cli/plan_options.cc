#include "cli/plan_options.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/failure.h"
#include "cli/files.h"
#include "cli/lists.h"
#include "cli/terminal.h"

namespace understudy::cli {

void TaskOptions::AddTo(Command& command, bool with_weights) {
  command.Argument("TASK", file, "A task file");
  command.Option("--plant", "PLANT", plant, "A file, NAME or NAME@REVISION, in place of the task's own plant");
  command.Option("--set", "NAME=X,...", parameters, "Change parameters");
  if (with_weights) command.Option("--weight", "NAME=X,...", weights, "Change the weights of cost terms");
}

v1::Task TaskOptions::Read() const {
  v1::Task task;
  *task.mutable_file() = ReadSource(file);
  if (!plant.empty()) *task.mutable_plant() = ChoosePlant(plant);
  ReadAssignments(parameters, *task.mutable_parameters());
  ReadAssignments(weights, *task.mutable_weights());
  return task;
}

void PlanOptions::AddTo(Command& command) {
  task.AddTo(command);
  command.Option("--tolerance", "X", tolerance, "The relative cost decrease at which the solver stops");
  command.Option("--max-iterations", "N", max_iterations, "The most iterations for each start");
  command.Option("--guesses", "N", guesses, "First guesses for each start: 5 to 17, or 1 at a looser tolerance");
  command.Option("--time-budget", "SECONDS", time_budget, "The solver's time for all starts together");
  command.Option("--warm-start", "JOB", warm_start, "Begin from the controls that this job found");
  command.Flag("--ignore-noise", ignore_noise, "Plan as if the plant were quiet");
}

v1::PlanRequest PlanOptions::Read() const {
  v1::PlanRequest request;
  *request.mutable_task() = task.Read();
  v1::PlanOptions& options = *request.mutable_options();
  if (tolerance) options.set_tolerance(*tolerance);
  if (max_iterations) options.set_max_iterations(*max_iterations);
  if (guesses) options.set_guesses(*guesses);
  if (time_budget) options.set_time_budget_seconds(*time_budget);
  options.set_ignore_noise(ignore_noise);
  if (warm_start != 0) request.mutable_warm_start()->set_job(warm_start);
  return request;
}

}  // namespace understudy::cli
