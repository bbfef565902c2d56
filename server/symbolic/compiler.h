// Turns kernels into machine code for this CPU, and remembers the results in memory and on disk.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "symbolic/program.h"

namespace understudy::symbolic {

struct CompilerOptions {
  std::filesystem::path cache_folder;  // Empty for no cache on disk. Processes may share one.
  uint64_t cache_bytes = 256 << 20;
  int max_lanes = kMaxLanes;  // 2, 4 or 8.
};

// Totals since the compiler was made.
struct CompilerStatistics {
  int64_t compilations = 0;
  int64_t disk_hits = 0;
  int64_t memory_hits = 0;
  double seconds = 0;  // Tracing, compiling and loading.
};

// One thread at a time may use a compiler; any thread may run what it compiled, even after the compiler is gone.
class Compiler {
 public:
  explicit Compiler(CompilerOptions options = {});
  ~Compiler();

  // `trace` writes the program into the empty graph that it is given. It is not called if a program with the same
  // `identity` is still in memory, so that must determine all that it does.
  absl::StatusOr<std::shared_ptr<const Program>> Compile(const std::string& identity,
                                                         const std::function<ProgramSource(Graph&)>& trace);

  int lanes() const;  // Doubles in one of this CPU's vectors.
  const CompilerStatistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace understudy::symbolic
