// A set of compiled kernels that share a graph.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "symbolic/lanes.h"
#include "symbolic/tape.h"

namespace understudy::symbolic {

using KernelSource = std::vector<Buffer>;

struct ProgramSource {
  Exprs parameters;  // Every parameter that the kernels use. Their buffers need not list them.
  std::vector<KernelSource> kernels;
};

// Does the same in every lane, and no lane's values affect another's except through Lane().
class Kernel {
 public:
  Kernel(void* code, std::vector<int> buffer_sizes) : code_(code), buffer_sizes_(std::move(buffer_sizes)) {}

  // Takes the program's constants, then a row of a LaneArray for each buffer of its source. A row that is written
  // must not overlap another argument.
  template <class... Rows>
  void operator()(const double* constants, Rows*... rows) const {
    reinterpret_cast<void (*)(const double*, Rows*...)>(code_)(constants, rows...);
  }

  int slots(int buffer) const { return buffer_sizes_[buffer + 1]; }

 private:
  void* code_;
  std::vector<int> buffer_sizes_;
};

class Program {
 public:
  Program(int lanes, Tape setup, std::vector<Kernel> kernels, std::shared_ptr<void> code)
      : lanes_(lanes), setup_(std::move(setup)), kernels_(std::move(kernels)), code_(std::move(code)) {}

  int lanes() const { return lanes_; }
  const Kernel& kernel(size_t index) const { return kernels_[index]; }

  // The constants are everything that depends on the parameters alone, computed once. Each lane has its own.
  std::vector<double> Constants(std::span<const double> parameters) const { return setup_(parameters); }
  LaneArray ConstantsInEveryLane(std::span<const double> parameters) const {
    const std::vector<double> values = Constants(parameters);
    LaneArray constants = ConstantsArray();
    for (size_t slot = 0; slot < values.size(); ++slot) constants.Broadcast(0, slot, values[slot]);
    return constants;
  }
  // Zeroed memory for one of a kernel's buffers.
  LaneArray ArrayFor(size_t kernel, int buffer, size_t rows = 1) const {
    return {lanes_, static_cast<size_t>(kernels_[kernel].slots(buffer)), rows};
  }
  LaneArray ConstantsArray() const { return {lanes_, static_cast<size_t>(setup_.buffer_sizes()[1])}; }

 private:
  int lanes_;
  Tape setup_;
  std::vector<Kernel> kernels_;
  std::shared_ptr<void> code_;  // Keeps the machine code loaded.
};

}  // namespace understudy::symbolic
