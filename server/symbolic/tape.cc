#include "symbolic/tape.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>

#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

using Kind = Instruction::Kind;

struct Slot {
  int buffer;
  int index;
};

// Loads as late and stores as early as it can, which keeps few values in registers.
class Recorder {
 public:
  explicit Recorder(std::span<const Buffer> buffers) : buffers_(buffers) {
    for (int b = 0; b < buffers.size(); ++b) {
      const auto& [reads, writes] = buffers[b];
      for (int i = 0; i < reads.size(); ++i) {
        if (!reads[i].is_constant()) sources_.try_emplace(reads[i].id(), Slot{b, i});
      }
      for (int i = 0; i < writes.size(); ++i) {
        if (i < reads.size() && reads[i].SameAs(writes[i])) continue;
        roots_.push_back(writes[i]);
        destinations_[writes[i].id()].push_back({b, i});
      }
    }
  }

  std::vector<Instruction> Record() && {
    const Exprs nodes = Reachable(roots_, [&](Expr node) { return sources_.contains(node.id()); });
    for (const Expr& node : nodes) values_[node.id()] = kPending;
    for (const Expr& node : nodes) {
      if (!sources_.contains(node.id())) Calculate(node);
      StoreAll(node.id());
    }
    StoreAll(Expr().id());
    return std::move(instructions_);
  }

 private:
  static constexpr int kPending = -1;

  int Emit(const Instruction& instruction) {
    instructions_.push_back(instruction);
    return static_cast<int>(instructions_.size()) - 1;
  }

  int ValueOf(Expr node) {
    if (node.is_constant()) return Emit({.kind = Kind::kNumber, .number = node.value()});
    int& value = values_.at(node.id());
    if (value == kPending) {
      const Slot source = sources_.at(node.id());
      value = Emit({.kind = Kind::kLoad, .buffer = source.buffer, .slot = source.index});
    }
    return value;
  }

  void Calculate(Expr node) {
    if (node.op() == Op::kVariable) {
      (void)std::fputs("A kernel uses a variable that none of its buffers holds.\n", stderr);
      std::abort();
    }
    Instruction instruction{.kind = Kind::kCompute, .op = node.op()};
    for (int i = 0; i < Arity(node.op()); ++i) instruction.operands[i] = ValueOf(node.operand(i));
    values_[node.id()] = Emit(instruction);
  }

  void StoreAll(int id) {
    const auto found = destinations_.find(id);
    if (found == destinations_.end()) return;
    for (const Slot& slot : found->second) {
      const auto& [reads, writes] = buffers_[slot.buffer];
      const bool overwrites_needed_value = slot.index < reads.size() && values_.contains(reads[slot.index].id()) &&
                                           sources_.contains(reads[slot.index].id());
      if (overwrites_needed_value) ValueOf(reads[slot.index]);
      const int value = ValueOf(writes[slot.index]);
      Emit({.kind = Kind::kStore, .operands = {value}, .buffer = slot.buffer, .slot = slot.index});
    }
  }

  std::span<const Buffer> buffers_;
  Exprs roots_;
  absl::flat_hash_map<int, Slot> sources_;
  absl::flat_hash_map<int, std::vector<Slot>> destinations_;
  absl::flat_hash_map<int, int> values_;
  std::vector<Instruction> instructions_;
};

}  // namespace

Tape::Tape(std::span<const Buffer> buffers) : instructions_(Recorder(buffers).Record()) {
  for (const auto& [reads, writes] : buffers) {
    buffer_sizes_.push_back(static_cast<int>(std::max(reads.size(), writes.size())));
  }
}

Tape::Tape(const Exprs& inputs, const Exprs& outputs)
    : Tape(std::array{Buffer{.reads = inputs}, Buffer{.writes = outputs}}) {}

std::vector<double> Tape::operator()(std::span<const double> inputs) const {
  std::vector<double> outputs(buffer_sizes_[1]);
  std::vector<double> values(instructions_.size());
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& step = instructions_[i];
    const auto [a, b, c] = step.operands;
    // clang-format off
    switch (step.kind) {
      case Kind::kNumber: values[i] = step.number; break;
      case Kind::kLoad: values[i] = inputs[step.slot]; break;
      case Kind::kCompute: values[i] = Compute(step.op, values[a], values[b], values[c]); break;
      case Kind::kStore: outputs[step.slot] = values[a]; break;
    }
    // clang-format on
  }
  return outputs;
}

std::string Tape::Bytes() const {
  std::vector<int> words = buffer_sizes_;
  words.push_back(-static_cast<int>(instructions_.size()) - 1);
  for (const Instruction& step : instructions_) {
    const auto [low, high] = std::bit_cast<std::array<int, 2>>(step.number);
    const auto [a, b, c] = step.operands;
    words.insert(words.end(),
                 {static_cast<int>(step.kind), static_cast<int>(step.op), a, b, c, step.buffer, step.slot, low, high});
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int)};
}

}  // namespace understudy::symbolic
