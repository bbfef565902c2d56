#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
#include "cli/lists.h"
#include "cli/plan_options.h"
#include "cli/recording_options.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct LearnOptions {
  void AddTo(Command& command) {
    task.AddTo(command, /*with_weights=*/false);
    command.Option("--method", "fit|mwal", method, "A fit of the trajectories (the default), or the paper's MWAL");
    command.Option("--iterations", "M", iterations, "MWAL's number of iterations, or the most for the fit");
    command.Option("--rate", "ALPHA", rate, "MWAL's learning rate (default: lowered if the weights oscillate)");
    recordings.AddTo(command, "--sample-rate");
    job.AddTo(command);
  }

  v1::LearnRequest Read(Session& session) const {
    v1::LearnOptions::Method chosen = v1::LearnOptions::FIT;
    if (!v1::LearnOptions::Method_Parse(absl::AsciiStrToUpper(method), &chosen)) {
      throw UsageFailure(fmt::format("--method: '{}' is neither fit nor mwal", method));
    }
    if (rate != 0 && chosen != v1::LearnOptions::MWAL) {
      throw UsageFailure("here --rate is the learning rate of --method mwal; give a file's rate as --sample-rate HZ");
    }
    v1::LearnRequest request;
    *request.mutable_task() = task.Read();
    request.mutable_options()->set_method(chosen);
    request.mutable_options()->set_iterations(iterations);
    request.mutable_options()->set_rate(rate);
    *request.mutable_recordings() = recordings.Read(session);
    return request;
  }

  TaskOptions task;
  RecordingOptions recordings;
  JobOptions job;
  std::string method = "fit";
  int iterations = 0;
  double rate = 0;
};

struct TransferOptions {
  LearnOptions learn;
  std::string to;
  std::vector<std::string> terms;
  std::vector<std::string> parameters;
  std::optional<double> time_scale;
  bool executable = false;
};

}  // namespace

void AddLearnCommand(Command& program) {
  Command command = program.Add("learn", "Learn the weights of a task's cost terms from demonstrations");
  auto& options = command.Make<LearnOptions>();
  options.AddTo(command);
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_learn() = options.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

void AddTransferCommand(Command& program) {
  Command command = program.Add("transfer", "Learn a goal on one body, plan it on another, and compare with imitation");
  auto& options = command.Make<TransferOptions>();
  command.Option("--to", "PLANT", options.to, "The learner: a file, NAME or NAME@REVISION");
  command.Option("--term", "NAME=EXPR", options.terms,
                 "The learner's version of a cost term, of NAME.final or NAME.running, or of a constraint");
  command.Option("--time-scale", "X", options.time_scale, "The learner takes X times as long");
  command.Option("--to-set", "NAME=X,...", options.parameters, "Change the learner's parameters");
  command.Flag("--executable", options.executable, kExecutableHelp);
  options.learn.AddTo(command);
  command.Does([&](Session& session) {
    if (options.to.empty()) throw UsageFailure("say which plant to transfer to, with --to PLANT");
    v1::JobRequest request;
    v1::TransferRequest& transfer = *request.mutable_transfer();
    *transfer.mutable_to() = ChoosePlant(options.to);
    ReadPairs("--term NAME=EXPR", options.terms, *transfer.mutable_terms());
    ReadAssignments(options.parameters, *transfer.mutable_parameters());
    if (options.time_scale) transfer.set_time_scale(*options.time_scale);
    transfer.set_executable(options.executable);
    *transfer.mutable_learn() = options.learn.Read(session);
    return RunJob(session, std::move(request), options.learn.job);
  });
}

}  // namespace understudy::cli
