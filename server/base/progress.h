#pragma once

#include <functional>
#include <string_view>

namespace understudy {

struct Progress {
  double done = 0;  // Of `total`, in whatever unit suits the work.
  double total = 0;
  std::string_view stage;  // Such as "compiling" or "planning".
};

// Long work calls this every few milliseconds at least, and possibly every few microseconds, so it must be cheap.
// Returning false makes the work stop with a CANCELLED status. May be empty.
using Observer = std::function<bool(const Progress&)>;

}  // namespace understudy
