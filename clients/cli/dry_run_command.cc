#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/lists.h"
#include "cli/protocol_options.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct DryRunOptions {
  ProtocolOptions protocol;
  int participants = 20;
  std::vector<std::string> pilots;
  uint64_t seed = 0;
  std::string record;
  int recorded = 0;
  bool replace = false;
  JobOptions job;
};

}  // namespace

void AddDryRunCommand(Command& studies) {
  Command command = studies.Add("dry-run", "Run a protocol with simulated participants, and show its statistics");
  auto& options = command.Make<DryRunOptions>();
  options.protocol.AddTo(command);
  command.Option("--participants", "N", options.participants, "How many to simulate (20)");
  command.Option("--pilots", "NAME,...", options.pilots, "Given to them in turn (novice,laggy,noisy)");
  command.Option("--seed", "S", options.seed, "Added to the protocol's (0)");
  command.Option("--record", "NAME", options.record, "Store the trials as the recordings NAME-SCENE-CONDITION");
  command.Option("--recorded", "N", options.recorded, "Record only the first N participants");
  command.Flag("--replace", options.replace, "Replace recordings of those names");
  options.job.AddTo(command, "'studies export JOB --job' saves its trials, and --record their ticks");
  command.Does([&](Session& session) {
    if (options.participants < 1) throw UsageFailure("--participants must be at least 1");

    v1::JobRequest request;
    v1::DryRunRequest& dry_run = *request.mutable_dry_run();
    *dry_run.mutable_protocol() = options.protocol.Read();
    dry_run.set_participants(options.participants);
    ReadNames(options.pilots, *dry_run.mutable_pilots());
    dry_run.set_seed(options.seed);
    dry_run.set_record(ValidUtf8(options.record));
    dry_run.set_recorded_participants(options.recorded);
    dry_run.set_replace(options.replace);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli
