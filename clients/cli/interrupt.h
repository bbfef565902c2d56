// Tidies up when Ctrl-C, SIGTERM or SIGHUP ends the program.
#pragma once

#include <functional>

namespace understudy::cli {

// Call before any thread starts.
void WatchForInterrupts();

// While this lives, such a signal first calls `tidy` with its number, on another thread. The destructor then never
// returns, so what `tidy` uses stays alive.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void(int signal)> tidy);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::function<void(int)> tidy_;
};

}  // namespace understudy::cli
