#include "jobs/worker_process.h"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "jobs/link.h"
#include "jobs/yielding.h"

namespace understudy::jobs {
namespace {

// The kernel ends a process for lack of memory with the same signal as an operator does; only this count differs.
int64_t MemoryKills() {
  std::ifstream statistics("/proc/vmstat");
  std::string name;
  int64_t count = 0;
  while (statistics >> name >> count) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

// Runs this very program, even if its file has been replaced. Returns an errno value.
int Spawn(std::vector<std::string> arguments, int socket, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, kWorkerSocket);
  posix_spawn_file_actions_addclosefrom_np(&files, kWorkerSocket + 1);

  // In a group of its own, Ctrl-C reaches only the server, which then stops its workers in good order.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  const int error = posix_spawn(&pid, "/proc/self/exe", &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

bool Readable(int socket, int milliseconds) {
  pollfd watched{.fd = socket, .events = POLLIN};
  return poll(&watched, 1, milliseconds) > 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(const WorkerOptions& options) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make a socket for a worker");
  }
  pid_t pid = 0;
  const int error = Spawn(WorkerArguments(options), sockets[1], pid);
  close(sockets[1]);
  auto worker = std::make_unique<WorkerProcess>(pid, sockets[0], options.memory_limit);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start a worker");
  if (!Receive(worker->socket())) return absl::InternalError("a worker did not start: " + worker->Reap().description);
  return worker;
}

WorkerProcess::WorkerProcess(pid_t pid, int socket, int64_t memory_limit)
    : socket_(socket), memory_limit_(memory_limit), pid_(pid), memory_kills_(MemoryKills()) {}

WorkerProcess::~WorkerProcess() {
  Kill();
  const absl::MutexLock lock(&mutex_);
  if (pid_ != 0) waitpid(pid_, nullptr, 0);
  close(socket_);
}

bool WorkerProcess::Alive() const { return !Readable(socket_, 0); }

void WorkerProcess::Kill() {
  const absl::MutexLock lock(&mutex_);
  killed_ = true;
  if (pid_ != 0) kill(pid_, SIGKILL);
  shutdown(socket_, SHUT_RDWR);
}

void WorkerProcess::Yield(bool on) {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(yielding_, on) != on && pid_ != 0) SetYielding(pid_, on);
}

// A limit that the kernel enforces would count address space, which LLVM and sanitizers reserve far beyond their use.
void WorkerProcess::CheckMemory() {
  const absl::Time now = absl::Now();
  if (memory_limit_ == 0 || now < next_memory_check_) return;
  next_memory_check_ = now + absl::Milliseconds(20);
  int64_t mapped = 0;
  int64_t resident = 0;
  {
    const absl::MutexLock lock(&mutex_);
    std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> mapped >> resident;
  }
  if (resident * sysconf(_SC_PAGESIZE) <= memory_limit_ << 20) return;
  over_memory_limit_ = true;
  Kill();
}

bool WorkerProcess::AwaitFrame(const std::atomic<int>& robots) {
  Yield(robots > 0);
  CheckMemory();
  if (absl::Now() - memory_kills_read_ >= absl::Seconds(1)) {
    const int64_t count = MemoryKills();
    if (Readable(socket_, 0)) return true;  // That count may already include this worker.
    memory_kills_ = count;
    memory_kills_read_ = absl::Now();
  }
  return Readable(socket_, 10);
}

WorkerEnd WorkerProcess::Reap() {
  pid_t pid = 0;
  bool killed = false;
  {
    const absl::MutexLock lock(&mutex_);
    pid = std::exchange(pid_, 0);
    killed = killed_;
  }
  int status = 0;
  waitpid(pid, &status, 0);

  using enum WorkerEnd::Cause;
  if (over_memory_limit_) return {kMemoryLimit, "it held too much memory"};
  if (killed) return {kKilled, "the server stopped it"};
  if (WIFEXITED(status)) return {kCrashed, fmt::format("it exited with status {}", WEXITSTATUS(status))};
  const int signal = WTERMSIG(status);
  if (signal == SIGPROF) return {kTimeLimit, "it ran out of time"};
  if (signal == SIGKILL && MemoryKills() > memory_kills_) return {kOutOfMemory, "the machine ran out of memory"};
  constexpr std::array kFaults = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, SIGXCPU};
  return {std::ranges::count(kFaults, signal) > 0 ? kCrashed : kKilled, fmt::format("it got signal {}", signal)};
}

}  // namespace understudy::jobs
