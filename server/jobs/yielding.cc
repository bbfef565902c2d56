#include "jobs/yielding.h"

#include <sched.h>
#include <sys/time.h>

#include <csignal>

namespace understudy::jobs {
namespace {

constexpr int kPeriodMicroseconds = 100;

void OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  if (signal == SIGALRM) {
    sched_yield();
    return;
  }
  const timeval period{.tv_usec = info->si_value.sival_int};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

void AllowYielding() {
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGALRM, &action, nullptr);
  sigaction(SIGRTMIN, &action, nullptr);
}

// Real-time signals arrive in order.
void SetYielding(pid_t worker, bool on) { sigqueue(worker, SIGRTMIN, {.sival_int = on ? kPeriodMicroseconds : 0}); }

}  // namespace understudy::jobs
