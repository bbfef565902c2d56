// Turns kernels into machine code for this CPU, and remembers the results in memory and on disk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace understudy::symbolic {

struct CompilerOptions {
  std::filesystem::path cache_folder;  // Empty for no cache on disk. Processes may share one.
  uint64_t cache_bytes = 256 << 20;
};

// Totals since the compiler was made.
struct CompilerStatistics {
  int64_t compilations = 0;
  int64_t disk_hits = 0;
  int64_t memory_hits = 0;
  double seconds = 0;  // Tracing, compiling and loading.
};

// One thread at a time may use a compiler; any thread may run what it compiled.
class Compiler {
 public:
  explicit Compiler(CompilerOptions options = {});
  ~Compiler();

  int lanes() const;  // Doubles in one of this CPU's vectors.
  const CompilerStatistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace understudy::symbolic
