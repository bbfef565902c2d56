#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "cli/command.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

int Report(const Failure& failure, bool json) {
  Tell("error: " + failure.message);
  if (json) {
    JsonObject object;
    if (failure.job != 0) object.Add("job", failure.job);
    object.Add("succeeded", false).Add("error", failure.message).Add("reason", failure.reason);
    object.Add("metadata", failure.metadata).Print();
  }
  return failure.exit_status;
}

int Run(int count, char** arguments, Session& session) {
  Command program = Command::Program("Plans and simulates robots' movements on an Understudy server.");
  for (const auto add : {AddPlanCommand, AddSimulateCommand, AddIdentifyCommand, AddKoopmanCommand, AddLearnCommand,
                         AddTransferCommand, AddEvaluateCommand, AddTrialsCommand, AddCloneCommand, AddPoliciesCommands,
                         AddReplayCommand, AddPlantsCommands, AddScenesCommands, AddRecordingsCommands,
                         AddStudiesCommands, AddJobsCommands, AddPingCommand, AddConsoleCommand, AddAccessCommands})
    add(program);
  try {
    const Command::Action action = program.Parse(count, arguments);
    return !action || action(session) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const Failure& failure) {
    return Report(failure, session.json());
  } catch (const client::Error& error) {
    return Report(ToFailure(error.details()), session.json());
  }
}

}  // namespace
}  // namespace understudy::cli

int main(int count, char** arguments) {
  namespace cli = understudy::cli;
  cli::WatchForInterrupts();
  // Read here, so that even a mistake in the other arguments is reported as JSON.
  cli::Session session(std::count(arguments, arguments + count, std::string_view("--json")) > 0);
  int status = cli::Run(count, arguments, session);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    cli::Tell(fmt::format("error: cannot write to standard output: {}", std::strerror(errno)));
    status = EXIT_FAILURE;
  }
  std::_Exit(status);  // Shutting gRPC's threads down would only make the user wait.
}
