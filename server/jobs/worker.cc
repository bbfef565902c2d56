#include "jobs/worker.h"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <csignal>
#include <fstream>
#include <utility>

#include "base/stopwatch.h"
#include "jobs/kinds.h"
#include "jobs/link.h"
#include "jobs/yielding.h"
#include "wire/error.h"
#include "wire/pieces.h"

namespace understudy::jobs {
namespace {

constexpr std::string_view kWorkerFlag = "--worker";
constexpr int kKeptBytes = 16 << 20;
constexpr double kSecondsBetweenReports = 0.02;

void Tell(const FrameHeader& header, const google::protobuf::Message& message) {
  if (!Send(kWorkerSocket, header, message.SerializeAsString())) _exit(0);
}

// A job that is over before the first report is due costs the server no wake-up.
Observer ProgressReporter(v1::Job::Progress& message) {
  return [&message, since_report = Stopwatch()](const Progress& progress) mutable {
    if (since_report.Seconds() < kSecondsBetweenReports) return true;
    since_report = {};
    message.set_fraction(progress.total > 0 ? progress.done / progress.total : 0);
    message.set_stage(std::string(progress.stage));
    Tell({.signal = Signal::kProgress}, message);
    return true;
  };
}

absl::StatusOr<v1::JobResult> Run(const Frame& work, symbolic::Compiler& compiler) {
  v1::JobRequest request;
  if (!request.ParseFromString(work.message)) return absl::DataLossError("the job's stored request is damaged");
  const absl::StatusOr<Kind> kind = KindOf(request);
  if (!kind.ok()) return kind.status();
  v1::Job::Progress progress;
  return kind->run(
      request, {.compiler = compiler, .observer = ProgressReporter(progress), .progress = progress, .part = work.part});
}

void Serve(const Frame& work, symbolic::Compiler& compiler) {
  const symbolic::CompilerStatistics before = compiler.statistics();
  absl::StatusOr<v1::JobResult> result = Run(work, compiler);
  if (!result.ok()) {
    Tell({.signal = Signal::kFailed}, wire::ToWire(result.status()));
    return;
  }
  const symbolic::CompilerStatistics& after = compiler.statistics();
  const symbolic::CompilerStatistics used{.compilations = after.compilations - before.compilations,
                                          .disk_hits = after.disk_hits - before.disk_hits,
                                          .memory_hits = after.memory_hits - before.memory_hits,
                                          .seconds = after.seconds - before.seconds};
  v1::JobResult head;
  head.set_server_version(std::string(ServerVersion()));
  head.set_vector_width(compiler.lanes());
  head.set_allocated_timing(result->release_timing());
  head.set_allocated_saved(result->release_saved());
  head.set_allocated_policy(result->release_policy());
  head.mutable_timing()->set_compile_seconds(used.seconds);
  // The last chunk goes with the head, so a small result wakes the server once.
  std::string frames;
  const auto flush = [&] {
    if (!SendFrames(kWorkerSocket, frames)) _exit(0);
    frames.clear();
  };
  wire::SplitResult(*std::move(result), [&](const v1::JobEvent& event) {
    flush();
    AppendFrame({.signal = Signal::kChunk}, event.SerializeAsString(), frames);
  });
  AppendFrame({.signal = Signal::kDone, .compiler = used}, head.SerializeAsString(), frames);
  flush();
}

// Gives way to the server, and to its robots' streams, for both CPU and memory.
void StepBack() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A server that died before this leaves the socket closed.
  prctl(PR_SET_NAME, "understudy-work");
  setpriority(PRIO_PROCESS, 0, 19);
  // Even at nice 19, a worker may keep its core for milliseconds after a robot's stream has woken.
  const sched_param idle{};
  sched_setscheduler(0, SCHED_IDLE, &idle);
  AllowYielding();
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

}  // namespace

std::string_view ServerVersion() { return UNDERSTUDY_VERSION; }

std::vector<std::string> WorkerArguments(const WorkerOptions& options) {
  return {"understudy-server", std::string(kWorkerFlag), options.kernel_cache, fmt::format("{}", options.time_limit)};
}

bool IsWorker(std::span<char*> arguments) { return arguments.size() == 4 && arguments[1] == kWorkerFlag; }

int RunWorker(std::span<char*> arguments) {
  StepBack();
  // By default the allocator returns freed memory at once, and faulting it in again adds a third to a small solve.
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  symbolic::Compiler compiler({.cache_folder = arguments[2]});
  const itimerval time_limit{.it_value = absl::ToTimeval(absl::Seconds(std::stod(arguments[3])))};
  if (!Send(kWorkerSocket, {.signal = Signal::kReady})) return 1;
  while (const std::optional<Frame> work = Receive(kWorkerSocket)) {
    setitimer(ITIMER_PROF, &time_limit, nullptr);
    const Stopwatch stopwatch;
    Serve(*work, compiler);
    // An idle worker should not keep a large job's memory, but a small job should not pay for giving it back.
    if (stopwatch.Seconds() > 0.1) malloc_trim(0);
  }
  return 0;
}

}  // namespace understudy::jobs
