// This CPU, as LLVM sees it: makes object code for tapes and loads it.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symbolic/tape.h"

namespace understudy::symbolic {

struct LoadedCode {
  std::vector<void*> functions;  // One for each tape.
  std::shared_ptr<void> owner;   // Unloads them when the last copy goes.
};

class Machine {
 public:
  explicit Machine(int max_lanes);
  ~Machine();

  int lanes() const;
  // Everything but the tapes that object code depends on.
  std::string Description() const;

  absl::StatusOr<std::string> MakeObject(std::span<const Tape> tapes);
  absl::StatusOr<LoadedCode> Load(const std::string& object, size_t function_count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace understudy::symbolic
