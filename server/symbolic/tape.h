// A kernel as a straight list of instructions, ready to interpret or to compile.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symbolic/expr.h"

namespace understudy::symbolic {

// One array argument of a kernel. On entry slot i holds reads[i], which may be any node: whatever an earlier kernel
// left there is not computed again. Choose such nodes after the writes are made, since new expressions may simplify
// their way past them. On exit it holds writes[i]. A write that equals its slot's read costs nothing.
struct Buffer {
  Exprs reads;
  Exprs writes;
};

struct Instruction {
  enum class Kind : uint8_t { kNumber, kLoad, kCompute, kStore, kLoop };
  Kind kind;
  Op op = Op::kConstant;
  std::array<int, 3> operands = {};  // Earlier instructions; a store has one.
  int buffer = 0;
  int slot = 0;
  double number = 0;
};

class Tape;

// A kLoop instruction runs the one that its `slot` numbers. The body's three buffers lie in the tape's scratch buffer.
struct Loop {
  std::shared_ptr<const Tape> body;
  int count;    // Of items.
  int shared;   // The first slot of what all items read,
  int items;    // of the first item's own inputs,
  int results;  // and of its results.
};

class Tape {
 public:
  // Instructions follow the order in which their nodes were made, as Schedule amends it. Every variable must be among
  // the reads.
  explicit Tape(std::span<const Buffer> buffers);
  // From a first buffer that holds `inputs` to a second that gets `outputs`.
  Tape(const Exprs& inputs, const Exprs& outputs);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<int>& buffer_sizes() const { return buffer_sizes_; }
  const std::vector<Loop>& loops() const { return loops_; }
  int scratch_size() const { return scratch_size_; }  // Of a buffer of its own, numbered after the others.

  // Interprets a tape of the second kind on plain numbers.
  std::vector<double> operator()(std::span<const double> inputs) const;

  // Equal for two tapes exactly when they do the same steps.
  std::string Bytes() const;

 private:
  class Recorder;

  void Run(std::array<double*, 4> buffers) const;

  std::vector<Instruction> instructions_;
  std::vector<Loop> loops_;
  int scratch_size_ = 0;
  std::vector<int> buffer_sizes_;
};

}  // namespace understudy::symbolic
