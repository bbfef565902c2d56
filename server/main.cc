// understudy-server, which is also each of its own workers.
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <span>

#include "api/data_commands.h"
#include "api/server.h"
#include "jobs/machine.h"
#include "jobs/worker.h"

namespace {

namespace api = understudy::api;

void AddSiteOptions(CLI::App& app, api::SiteOptions& site) {
  app.add_option("--host", site.hosts, "Names or addresses by which others know this machine; links use the first")
      ->envname("UNDERSTUDY_HOST")
      ->delimiter(',')
      ->type_name("NAME,...")
      ->default_str("");
  app.add_option("--public-ports", site.public_ports, "The ports that others use, if those are forwarded to ours")
      ->envname("UNDERSTUDY_PUBLIC_PORTS")
      ->delimiter(',')
      ->expected(2)
      ->type_name("GRPC,HTTP")
      ->default_str("");
  CLI::Option* certificate = app.add_option("--certificate", site.certificate,
                                            "The lab's certificate chain in PEM; read again when it changes")
                                 ->envname("UNDERSTUDY_CERTIFICATE")
                                 ->type_name("FILE");
  CLI::Option* key = app.add_option("--key", site.key, "Its key in PEM")->envname("UNDERSTUDY_KEY")->type_name("FILE");
  certificate->needs(key->needs(certificate));
}

// What the server and its commands need first.
void SetUp() {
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
}

// Ctrl-C and SIGTERM. Make it before any thread starts, so that only Await sees them.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Whether one came in that time.
  bool Await(absl::Duration time) const {
    const absl::Time end = absl::Now() + time;
    do {
      const timespec left = absl::ToTimespec(std::clamp(end - absl::Now(), absl::ZeroDuration(), absl::Hours(1)));
      if (sigtimedwait(&signals_, nullptr, &left) > 0) return true;
    } while (absl::Now() < end);
    return false;
  }

 private:
  sigset_t signals_{};
};

absl::Status Serve(const api::ServerOptions& options) {
  const StopSignals stop;
  return api::RunServer(options, [&] { stop.Await(absl::InfiniteDuration()); });
}

absl::Status BackUp(const api::StoreOptions& store, const api::BackupOptions& options) {
  const StopSignals stop;
  return api::RunBackup(store, options, [&](absl::Duration time) { return !stop.Await(time); });
}

void AddStoreOptions(CLI::App& command, api::StoreOptions& store) {
  command.add_option("--data", store.data, "Folder for the SQLite database and compiled kernels")
      ->type_name("DIR")
      ->default_str("~/.local/share/understudy");
  command.add_option("--database", store.database, "PostgreSQL database in place of SQLite: postgresql://...")
      ->type_name("URL")
      ->envname("UNDERSTUDY_DATABASE");
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (understudy::jobs::IsWorker(arguments)) return understudy::jobs::RunWorker(arguments);

  const int64_t memory = understudy::jobs::UsableMemory() >> 20;
  api::ServerOptions options{
      .workers = understudy::jobs::UsableCores(), .memory_limit = memory / 2, .buffer_limit = memory / 4};
  CLI::App app("The Understudy server. UNDERSTUDY_TOKEN sets its token; without it, it makes one for this account.",
               "understudy-server");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", std::string(understudy::jobs::ServerVersion()));
  app.add_option("--listen", options.listen,
                 "Address for gRPC, with TLS unless it is loopback; port 0 takes a free one")
      ->type_name("HOST:PORT");
  app.add_option("--http", options.http, "The same for the console, /metrics and /healthz")->type_name("HOST:PORT");
  AddSiteOptions(app, options.site);
  AddStoreOptions(app, options.store);
  app.add_flag("--worker-only", options.worker_only, "Run the jobs of a --database, and serve no clients");
  app.add_option("--workers", options.workers, "Processes that run jobs; with 0, jobs wait")
      ->check(CLI::Range(0, 1024));
  app.add_option("--time-limit", options.time_limit, "Seconds of CPU time after which a part of a job fails")
      ->check(CLI::Range(0.01, 1e9));
  app.add_option("--memory-limit", options.memory_limit, "MiB of memory above which a part of a job fails")
      ->check(CLI::Range(1, 1 << 30));
  app.add_option("--buffer-limit", options.buffer_limit, "MiB of arriving gRPC messages above which calls are ended")
      ->check(CLI::Range(128, 1 << 30));
  app.add_option("--drain", options.drain, "Seconds for which a stopping server lets participants finish their trials")
      ->check(CLI::Range(0.0, 3600.0));
  app.add_option("--lease", options.lease, "Seconds after which the jobs of a process that has gone silent run again")
      ->check(CLI::Range(0.1, 3600.0));

  // The commands take --data and --database from above, before or after their name.
  app.fallthrough()->require_subcommand(0, 1);
  constexpr const char* kFooter = "--data and --database name the store, as they do for the server.";
  api::BackupOptions backup_options;
  CLI::App& backup = *app.add_subcommand("backup", "Copy the store, in use or not, to a new file")->footer(kFooter);
  backup.add_option("folder", backup_options.folder, "Where to put it")->required();
  backup.add_option("--every", backup_options.every, "Go on, with a backup every so many seconds")
      ->check(CLI::Range(0.01, 1e9));
  backup.add_option("--keep", backup_options.keep, "Then delete all but so many of the folder's newest backups")
      ->check(CLI::Range(1, 1'000'000));
  std::filesystem::path backup_file;
  CLI::App& restore = *app.add_subcommand("restore", "Replace the store by a backup")->footer(kFooter);
  restore.add_option("file", backup_file, "The backup")->required();
  const CLI::App& move = *app.add_subcommand("move", "Copy the store in --data to an empty --database");
  CLI11_PARSE(app, argc, argv);
  if (options.worker_only && app.count("--http") == 0) options.http.clear();

  SetUp();
  const absl::Status status = backup    ? BackUp(options.store, backup_options)
                              : restore ? api::RunRestore(options.store, backup_file)
                              : move    ? api::RunMove(options.store)
                                        : Serve(options);
  if (!status.ok()) spdlog::error("{}", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
