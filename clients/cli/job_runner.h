// What all commands that run a job share: starting it and following it to its end.
#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/job_output.h"
#include "cli/session.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::cli {

struct JobOptions {
  void AddTo(Command& command, const std::string& instead_of_out = "");  // See OutputOptions.

  OutputOptions output;
  bool detach = false;
  int priority = 0;
  std::string request_id;
};

// Each returns whether the work succeeded. Ctrl-C cancels the job that RunJob started, but only ends WaitForJob's wait.
bool RunJob(Session& session, v1::JobRequest request, const JobOptions& options);
bool WaitForJob(Session& session, int64_t job, const OutputOptions& options);

}  // namespace understudy::cli
