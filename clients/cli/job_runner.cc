#include "cli/job_runner.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cli/interrupt.h"
#include "cli/job_output.h"
#include "cli/json.h"
#include "cli/terminal.h"
#include "understudy/v1/jobs.grpc.pb.h"

namespace understudy::cli {
namespace {

// Gathers the events of one job.
class Follower {
 public:
  // `job` is 0 for one that this command is about to start.
  Follower(Session& session, int64_t job, const OutputOptions& options)
      : session_(session), output_(options), owned_(job == 0), id_(job) {}

  // Only JSON shows the result itself.
  v1::ResultView view() const { return session_.json() ? v1::FULL : v1::NO_RESULT; }

  bool Follow(auto method, const auto& request) {
    try {
      const OnInterrupt on_interrupt([this](int signal) { Interrupted(signal); });
      ProgressBar bar;
      session_.Stream(method, request, [&](v1::JobEvent& event) {
        if (event.has_job()) bar.Show(event.job());
        Receive(event);
      });
      if (job_.state() != v1::Job::SUCCEEDED) {
        Failure failure = ToFailure(job_.error());
        failure.message =
            fmt::format("job {} {}", job_.id(),
                        job_.state() == v1::Job::CANCELLED ? "was cancelled" : "failed: " + failure.message);
        throw std::move(failure);
      }
      return output_.Show(session_, job_, result_);
    } catch (Failure& failure) {
      failure.job = job_.id();
      if (job_.id() != 0 && (!job_.done() || job_.state() == v1::Job::SUCCEEDED)) {
        failure.message += fmt::format("\nJob {0} is not lost: 'understudy jobs wait {0}' gets its result.", job_.id());
      }
      throw;
    }
  }

 private:
  void Receive(v1::JobEvent& event) {
    if (event.has_job()) {
      job_ = event.job();
      id_ = job_.id();
    }
    result_.MergeFrom(event.result());
    fragments_ += event.fragment();
    if (event.last_fragment()) result_.MergeFromString(std::exchange(fragments_, ""));
  }

  void Interrupted(int signal) {
    // The server may have the job and not yet have said so.
    for (int wait = 0; wait < 200 && id_ == 0; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (id_ == 0) return;
    const char* new_line = isatty(STDERR_FILENO) == 0 ? "" : "\n";
    try {
      v1::CancelJobRequest request;
      request.set_id(id_);
      if (owned_ && signal == SIGINT &&
          session_.Call(&v1::Jobs::Stub::CancelJob, request).state() == v1::Job::CANCELLED) {
        return Tell(fmt::format("{}Job {} is cancelled.", new_line, request.id()));
      }
    } catch (const Failure& failure) {
      Tell(fmt::format("{}error: cannot cancel the job: {}", new_line, failure.message));
    }
    Tell(fmt::format("{0}Job {1} stays on the server: 'understudy jobs wait {1}' gets its result.", new_line,
                     id_.load()));
  }

  Session& session_;
  JobOutput output_;
  const bool owned_;
  std::atomic<int64_t> id_;  // For the thread that handles an interrupt.
  v1::Job job_;
  v1::JobResult result_;
  std::string fragments_;
};

bool Detach(Session& session, const v1::JobRequest& request, const OutputOptions& output) {
  if (!(output.recording + output.table + output.plot).empty()) {
    throw UsageFailure("--detach writes no files; give --out, --table or --plot to 'understudy jobs wait' instead");
  }
  const v1::Job job = session.Call(&v1::Jobs::Stub::StartJob, request);
  if (session.json()) {
    JsonObject().Add("job", job.id()).AddFields(job).Print();
  } else {
    Print(std::to_string(job.id()));
    Tell(fmt::format("Started job {0}: 'understudy jobs wait {0}' gets its result.", job.id()));
  }
  return true;
}

}  // namespace

void JobOptions::AddTo(Command& command, const std::string& instead_of_out) {
  output.AddTo(command, instead_of_out);
  Command queueing = command.Under("The job");
  queueing.Flag("--detach", detach, "Print the job's number and leave it running");
  queueing.Option("--priority", "N", priority, "From -100 to 100; higher runs first");
  queueing.Option("--request-id", "ID", request_id,
                  "Repeating a command with the same ID gives the same job, not a twin");
}

bool RunJob(Session& session, v1::JobRequest request, const JobOptions& options) {
  request.set_priority(options.priority);
  request.set_request_id(ValidUtf8(options.request_id));
  if (options.detach) return Detach(session, request, options.output);
  Follower follower(session, 0, options.output);
  v1::RunJobRequest run;
  *run.mutable_job() = std::move(request);
  run.set_view(follower.view());
  return follower.Follow(&v1::Jobs::Stub::RunJob, run);
}

bool WaitForJob(Session& session, int64_t job, const OutputOptions& options) {
  Follower follower(session, job, options);
  v1::WatchJobRequest watch;
  watch.set_id(job);
  watch.set_view(follower.view());
  return follower.Follow(&v1::Jobs::Stub::WatchJob, watch);
}

}  // namespace understudy::cli
