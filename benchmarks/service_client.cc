// The client that benchmarks/service.py times the server with: light enough not to be what is measured.
//
//   service_client MODE TASK COUNT THREADS
//
// Prints the seconds that each of COUNT operations took, one a line, and then those of all together. Each "@" in the
// task's file becomes the operation's number, so that a file can be new to the server every time.
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <grpcpp/grpcpp.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

#include "base/stopwatch.h"
#include "understudy/v1/jobs.grpc.pb.h"

namespace understudy {
namespace {

void Require(bool condition, const std::string& complaint) {
  if (condition) return;
  std::cerr << complaint << '\n';
  std::_Exit(1);
}

void Check(const grpc::Status& status) { Require(status.ok(), status.error_message()); }

struct Context : grpc::ClientContext {
  Context() { AddMetadata("authorization", std::string("Bearer ") + std::getenv("UNDERSTUDY_TOKEN")); }
};

// From sending the request to holding the whole stored result.
double Run(v1::Jobs::Stub& jobs, const v1::RunJobRequest& request) {
  const Stopwatch stopwatch;
  Context context;
  const auto reader = jobs.RunJob(&context, request);
  v1::Job job;
  for (v1::JobEvent event; reader->Read(&event);) {
    if (event.has_job()) job = event.job();
  }
  Check(reader->Finish());
  Require(job.state() == v1::Job::SUCCEEDED, job.error().message());
  return stopwatch.Seconds();
}

// The same for a job of any kind, whose JobRequest, in base 64, stands in place of the task.
double RunAny(v1::Jobs::Stub& jobs, const v1::RunJobRequest& wrapped) {
  v1::RunJobRequest request;
  std::string bytes;
  Require(absl::Base64Unescape(wrapped.job().plan().task().file().content(), &bytes) &&
              request.mutable_job()->ParseFromString(bytes),
          "the file is not a JobRequest in base 64");
  return Run(jobs, request);
}

// From asking, 50 ms into the job, to the answer that it is cancelled and its worker killed.
double Cancel(v1::Jobs::Stub& jobs, const v1::RunJobRequest& request) {
  v1::Job job;
  Context starting;
  Check(jobs.StartJob(&starting, request.job(), &job));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const Stopwatch stopwatch;
  v1::CancelJobRequest cancel;
  cancel.set_id(job.id());
  Context cancelling;
  Check(jobs.CancelJob(&cancelling, cancel, &job));
  Require(job.state() == v1::Job::CANCELLED, "the job ended before it could be cancelled");
  return stopwatch.Seconds();
}

// One page of the default size.
double List(v1::Jobs::Stub& jobs, const v1::RunJobRequest&) {
  const Stopwatch stopwatch;
  Context context;
  v1::ListJobsResponse page;
  Check(jobs.ListJobs(&context, {}, &page));
  return stopwatch.Seconds();
}

void Measure(decltype(&Run) operation, const std::string& task, int count, int threads) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto jobs = v1::Jobs::NewStub(
      grpc::CreateCustomChannel(std::getenv("UNDERSTUDY_SERVER"), grpc::InsecureChannelCredentials(), arguments));
  List(*jobs, {});  // Connects.

  std::vector<double> seconds(count);
  std::atomic<int> next = 0;
  const Stopwatch all;
  std::vector<std::jthread> clients(threads);
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      v1::RunJobRequest request;
      v1::Source& file = *request.mutable_job()->mutable_plan()->mutable_task()->mutable_file();
      for (int i = next++; i < count; i = next++) {
        file.set_content(absl::StrReplaceAll(task, {{"@", std::to_string(i)}}));
        seconds[i] = operation(*jobs, request);
      }
    });
  }
  clients.clear();
  seconds.push_back(all.Seconds());
  for (const double sample : seconds) std::cout << sample << '\n';
}

}  // namespace
}  // namespace understudy

int main(int argc, char** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const std::map<std::string, decltype(&understudy::Run)> modes = {{"run", understudy::Run},
                                                                   {"any", understudy::RunAny},
                                                                   {"cancel", understudy::Cancel},
                                                                   {"list", understudy::List}};
  understudy::Require(argc == 5 && modes.contains(argv[1]),
                      "usage: service_client run|any|cancel|list TASK COUNT THREADS");
  std::ostringstream task;
  task << std::ifstream(argv[2]).rdbuf();
  understudy::Measure(modes.at(argv[1]), task.str(), std::stoi(argv[3]), std::stoi(argv[4]));
}
