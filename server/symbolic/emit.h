// Writes a tape as an LLVM function on vectors of doubles.
#pragma once

#include <string>

#include "symbolic/tape.h"

namespace llvm {
class Module;
}

namespace understudy::symbolic {

struct VectorTarget {
  int lanes;
  // A SLEEF function is named PREFIX + "sind8_u35" + SUFFIX. These pick the variants whose result in one lane does
  // not depend on the other lanes.
  std::string sleef_prefix;
  std::string sleef_suffix;
  bool has_fma;
  bool has_mask_registers = false;
};

// Raise this when the same tape would give other code, so that no cached object outlives the change.
inline constexpr int kEmitterVersion = 2;

// The function takes one pointer for each buffer. It fuses a product into the sum that is its only use, and otherwise
// follows IEEE arithmetic to the letter.
void EmitFunction(const Tape& tape, const std::string& name, const VectorTarget& target, llvm::Module& module);

}  // namespace understudy::symbolic
