// understudy-server, which is also each of its own workers.
#include <absl/synchronization/mutex.h>
#include <sched.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <span>

#include "api/server.h"
#include "jobs/worker.h"

namespace {

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int Serve(const understudy::api::ServerOptions& options) {
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  // A write that fails is an error to report, not a reason to end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Each connection takes a file descriptor, and the usual limit of 1,024 is only for programs that use select().
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8192));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  umask(S_IRWXG | S_IRWXO);
  // Debian's Abseil checks the order of locks even in release builds, at a cost on every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("understudy"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");

  const absl::Status status = understudy::api::RunServer(options, [&] {
    int signal = 0;
    sigwait(&stop, &signal);
  });
  if (!status.ok()) spdlog::error("{}", std::string(status.message()));
  return status.ok() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (understudy::jobs::IsWorker(arguments)) return understudy::jobs::RunWorker(arguments);

  understudy::api::ServerOptions options{.workers = UsableCores()};
  CLI::App app("The Understudy server. UNDERSTUDY_TOKEN sets its token; without it, it makes one for this account.",
               "understudy-server");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", std::string(understudy::jobs::ServerVersion()));
  app.add_option("--listen", options.listen, "Loopback address for gRPC; port 0 takes a free one")
      ->type_name("HOST:PORT");
  app.add_option("--http", options.http, "Loopback address for the console, /metrics and /healthz")
      ->type_name("HOST:PORT");
  app.add_option("--data", options.data, "Folder for the database and compiled kernels")
      ->type_name("DIR")
      ->default_str("~/.local/share/understudy");
  app.add_option("--workers", options.workers, "Processes that run jobs; with 0, jobs wait")
      ->check(CLI::Range(0, 1024));
  app.add_option("--time-limit", options.time_limit, "Seconds of CPU time after which a part of a job fails")
      ->check(CLI::Range(0.01, 1e9));
  app.add_option("--drain", options.drain, "Seconds for which a stopping server lets participants finish their trials")
      ->check(CLI::Range(0.0, 3600.0));
  CLI11_PARSE(app, argc, argv);
  return Serve(options);
}
