#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/json.h"
#include "cli/terminal.h"
#include "understudy/v1/jobs.grpc.pb.h"

namespace understudy::cli {
namespace {

struct ListOptions {
  std::string state;
  int limit = 50;
  bool all = false;
};

template <class Request>
Request ForJob(int64_t id) {
  Request request;
  request.set_id(id);
  return request;
}

std::string Status(const v1::Job& job) {
  if (job.state() != v1::Job::RUNNING) return StateName(job.state());
  return fmt::format("running {:.0f}%", std::floor(100 * job.progress().fraction()));
}

std::string RunTime(const v1::Job& job) {
  if (!job.has_start_time() || !job.has_end_time()) return "";
  const auto micros = google::protobuf::util::TimeUtil::DurationToMicroseconds(job.end_time() - job.start_time());
  return fmt::format("{:.3f} s", static_cast<double>(micros) / 1e6);
}

std::string PlantOf(const v1::Job& job) {
  if (job.plant().empty()) return "";
  return job.plant_revision() == 0 ? job.plant() + " (file)" : fmt::format("{}@{}", job.plant(), job.plant_revision());
}

bool ListJobs(Session& session, const ListOptions& options) {
  v1::Job::State state = v1::Job::STATE_UNSPECIFIED;
  if (!options.state.empty() && !v1::Job::State_Parse(absl::AsciiStrToUpper(options.state), &state)) {
    throw UsageFailure("--state must be queued, running, succeeded, failed or cancelled");
  }
  if (options.limit < 1) throw UsageFailure("--limit must be at least 1");
  const int limit = options.all ? std::numeric_limits<int>::max() : options.limit;
  v1::ListJobsRequest request;
  request.set_state(state);
  const auto jobs = session.ListFirst(limit, &v1::Jobs::Stub::ListJobs, request,
                                      [](const auto& page) -> auto& { return page.jobs(); });

  const bool more = !request.page_token().empty();
  if (session.json()) {
    JsonObject().Add("jobs", jobs).Add("more", more).Print();
    return true;
  }
  std::vector<Row> rows = {{"job", "kind", "state", "created", "took", "plant", "task"}};
  for (const v1::Job& job : jobs) {
    rows.push_back({std::to_string(job.id()), job.kind(), Status(job), LocalTime(job.create_time()), RunTime(job),
                    PlantOf(job), job.title()});
  }
  jobs.empty() ? Print("No jobs.") : PrintRows(std::move(rows), {true, false, false, false, true});
  if (more) Print("... and older ones, which --all shows.");
  return true;
}

bool ShowJob(Session& session, int64_t id) {
  const v1::Job job = session.Call(&v1::Jobs::Stub::GetJob, ForJob<v1::GetJobRequest>(id));
  if (session.json()) {
    JsonObject().Add("job", id).AddFields(job).Print();
    return true;
  }
  std::vector<Row> rows = {{"job", std::to_string(id)},
                           {"kind", job.kind()},
                           {"state", Status(job)},
                           {"error", job.error().message()},
                           {"task", job.title()},
                           {"plant", PlantOf(job)},
                           {"owner", job.owner()},
                           {"priority", std::to_string(job.priority())},
                           {"request id", job.request_id()},
                           {"created", LocalTime(job.create_time())},
                           {"took", RunTime(job)},
                           {"attempts", std::to_string(job.attempts())}};
  std::erase_if(rows, [](const Row& row) { return row[1].empty(); });
  PrintRows(std::move(rows));
  return true;
}

bool CancelJob(Session& session, int64_t id) {
  const v1::Job job = session.Call(&v1::Jobs::Stub::CancelJob, ForJob<v1::CancelJobRequest>(id));
  if (session.json()) {
    JsonObject().Add("job", id).AddFields(job).Print();
  } else {
    Print(fmt::format("Job {} {} {}.", id, job.state() == v1::Job::CANCELLED ? "is" : "had already", Status(job)));
  }
  return true;
}

bool DeleteJob(Session& session, int64_t id) {
  session.Call(&v1::Jobs::Stub::DeleteJob, ForJob<v1::DeleteJobRequest>(id));
  session.json() ? JsonObject().Add("deleted", id).Print() : Print(fmt::format("Deleted job {}.", id));
  return true;
}

}  // namespace

void AddJobsCommands(Command& program) {
  Command jobs = program.Add("jobs", "List, show, wait for, cancel and delete jobs");
  auto& filter = jobs.Make<ListOptions>();
  Command list = jobs.Add("list", "List jobs, newest first");
  list.Option("--state", "STATE", filter.state, "Only queued, running, succeeded, failed or cancelled ones");
  list.Option("--limit", "N", filter.limit, "At most this many (50)");
  list.Flag("--all", filter.all, "No limit");
  list.Does([&](Session& session) { return ListJobs(session, filter); });

  auto& id = jobs.Make<int64_t>();
  const auto add = [&](const std::string& name, const std::string& description, const auto& action) {
    Command command = jobs.Add(name, description);
    command.Argument("JOB", id, "The job's number");
    command.Does([&id, action](Session& session) { return action(session, id); });
    return command;
  };
  auto& output = jobs.Make<OutputOptions>();
  add("show", "Show a job's state", &ShowJob);
  Command wait = add("wait", "Wait for a job, and print what its own command would have",
                     [&](Session& session, int64_t job) { return WaitForJob(session, job, output); });
  output.AddTo(wait);
  add("cancel", "Stop a job", &CancelJob);
  add("delete", "Erase a job that is done, with its result", &DeleteJob);
}

}  // namespace understudy::cli
