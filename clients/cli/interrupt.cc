#include "cli/interrupt.h"

#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace understudy::cli {
namespace {

struct Tidiers {
  std::mutex mutex;
  std::vector<const std::function<void(int)>*> all;
};

Tidiers& TheTidiers() {
  static Tidiers tidiers;
  return tidiers;
}

}  // namespace

void WatchForInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);  // A second Ctrl-C ends it at once.
    const std::scoped_lock lock(TheTidiers().mutex);
    for (const auto* tidy : TheTidiers().all) (*tidy)(signal);
    std::raise(signal);  // Dying of the signal also stops a shell loop that runs us.
  }).detach();
}

OnInterrupt::OnInterrupt(std::function<void(int)> tidy) : tidy_(std::move(tidy)) {
  const std::scoped_lock lock(TheTidiers().mutex);
  TheTidiers().all.push_back(&tidy_);
}

OnInterrupt::~OnInterrupt() {
  const std::scoped_lock lock(TheTidiers().mutex);
  std::erase(TheTidiers().all, &tidy_);
}

}  // namespace understudy::cli
