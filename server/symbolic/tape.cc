#include "symbolic/tape.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>

#include "symbolic/schedule.h"
#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

using Kind = Instruction::Kind;

struct Slot {
  int buffer;
  int index;
};

}  // namespace

// Loads as late and stores as early as it can, which keeps few values in registers.
// NOLINTBEGIN(misc-no-recursion): a loop's body is a tape.
class Tape::Recorder {
 public:
  Recorder(std::span<const Buffer> buffers, Tape& tape) : buffers_(buffers), tape_(tape) {
    for (int b = 0; b < buffers.size(); ++b) {
      const auto& [reads, writes] = buffers[b];
      tape.buffer_sizes_.push_back(static_cast<int>(std::max(reads.size(), writes.size())));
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

  void Record(bool for_registers) {
    const auto is_source = [&](Expr node) { return sources_.contains(node.id()); };
    Exprs nodes = Reachable(roots_, is_source);
    if (for_registers) nodes = Schedule(nodes, is_source);
    for (const Expr& node : nodes) {
      values_[node.id()] = kPending;
      if (node.op() == Op::kLoop) MakeRoomFor(node);
      if (node.op() == Op::kResult && !sources_.contains(node.id())) {
        const int first = tape_.loops_[loop_numbers_.at(node.operand(0).id())].results;
        sources_[node.id()] = {scratch(), first + static_cast<int>(node.operand(1).value())};
      }
    }
    for (const Expr& node : nodes) {
      if (node.op() == Op::kLoop) {
        RunLoop(node);
      } else if (!sources_.contains(node.id())) {
        Calculate(node);
      }
      StoreAll(node);
    }
    for (const Slot& slot : destinations_[Expr().id()]) Store(buffers_[slot.buffer].writes[slot.index], slot);
  }

 private:
  static constexpr int kPending = -1;

  int scratch() const { return static_cast<int>(buffers_.size()); }

  int Emit(const Instruction& instruction) {
    tape_.instructions_.push_back(instruction);
    return static_cast<int>(tape_.instructions_.size()) - 1;
  }

  void MakeRoomFor(Expr node) {
    const auto& [shared, item, results] = *node.body();
    const int first = tape_.scratch_size_;
    const Loop loop{std::make_shared<Tape>(std::array{Buffer{shared}, Buffer{item}, Buffer{.writes = results}}),
                    static_cast<int>((node.arity() - shared.size()) / item.size()), first,
                    first + static_cast<int>(shared.size()), first + node.arity()};
    for (int i = 0; i < node.arity(); ++i) {
      if (!node.operand(i).is_constant()) destinations_[node.operand(i).id()].push_back({scratch(), first + i});
    }
    tape_.scratch_size_ = loop.results + (loop.count * static_cast<int>(results.size()));
    loop_numbers_[node.id()] = static_cast<int>(tape_.loops_.size());
    tape_.loops_.push_back(loop);
  }

  void RunLoop(Expr node) {
    const int number = loop_numbers_.at(node.id());
    for (int i = 0; i < node.arity(); ++i) {
      if (node.operand(i).is_constant()) Store(node.operand(i), {scratch(), tape_.loops_[number].shared + i});
    }
    Emit({.kind = Kind::kLoop, .slot = number});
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

  void Store(Expr node, Slot slot) {
    if (slot.buffer != scratch() && slot.index < buffers_[slot.buffer].reads.size()) {
      const Expr overwritten = buffers_[slot.buffer].reads[slot.index];
      if (values_.contains(overwritten.id()) && sources_.contains(overwritten.id())) ValueOf(overwritten);
    }
    const int value = ValueOf(node);
    Emit({.kind = Kind::kStore, .operands = {value}, .buffer = slot.buffer, .slot = slot.index});
  }

  void StoreAll(Expr node) {
    const auto found = destinations_.find(node.id());
    if (found == destinations_.end()) return;
    for (const Slot& slot : found->second) Store(node, slot);
  }

  std::span<const Buffer> buffers_;
  Tape& tape_;
  Exprs roots_;
  absl::flat_hash_map<int, Slot> sources_;
  absl::flat_hash_map<int, std::vector<Slot>> destinations_;
  absl::flat_hash_map<int, int> values_;
  absl::flat_hash_map<int, int> loop_numbers_;
};

Tape::Tape(std::span<const Buffer> buffers) { Recorder(buffers, *this).Record(/*for_registers=*/true); }

Tape::Tape(const Exprs& inputs, const Exprs& outputs) {
  const std::array buffers = {Buffer{.reads = inputs}, Buffer{.writes = outputs}};
  Recorder(buffers, *this).Record(/*for_registers=*/false);
}

std::vector<double> Tape::operator()(std::span<const double> inputs) const {
  std::vector<double> outputs(buffer_sizes_[1]);
  Run({const_cast<double*>(inputs.data()), outputs.data()});  // Such a tape only reads its first buffer.
  return outputs;
}

void Tape::Run(std::array<double*, 4> buffers) const {
  std::vector<double> values(instructions_.size() + scratch_size_);
  double* scratch = buffers[buffer_sizes_.size()] = values.data() + instructions_.size();
  const auto repeat = [&](const Loop& loop) {
    const std::vector<int>& sizes = loop.body->buffer_sizes_;
    for (ptrdiff_t i = 0; i < loop.count; ++i) {
      loop.body->Run(
          {scratch + loop.shared, scratch + loop.items + (i * sizes[1]), scratch + loop.results + (i * sizes[2])});
    }
  };
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& step = instructions_[i];
    const auto [a, b, c] = step.operands;
    // clang-format off
    switch (step.kind) {
      case Kind::kNumber: values[i] = step.number; break;
      case Kind::kLoad: values[i] = buffers[step.buffer][step.slot]; break;
      case Kind::kCompute: values[i] = Compute(step.op, values[a], values[b], values[c]); break;
      case Kind::kStore: buffers[step.buffer][step.slot] = values[a]; break;
      case Kind::kLoop: repeat(loops_[step.slot]); break;
    }
    // clang-format on
  }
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
  for (const Loop& loop : loops_) words.push_back(loop.count);
  std::string bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int));
  for (const Loop& loop : loops_) bytes += loop.body->Bytes();
  return bytes;
}
// NOLINTEND(misc-no-recursion)

}  // namespace understudy::symbolic
