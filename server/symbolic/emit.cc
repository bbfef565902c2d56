#include "symbolic/emit.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <utility>
#include <vector>

namespace understudy::symbolic {
namespace {

using Kind = Instruction::Kind;
using llvm::Value;

// Short basic blocks keep LLVM's time linear in a kernel's size. Each block also loads its inputs afresh, which is
// cheaper than keeping them and spilling them. Together they halve compilation and speed up large kernels by a third.
constexpr int kOperationsInBlock = 64;

class Emitter {
 public:
  Emitter(const Tape& tape, const std::string& name, const VectorTarget& target, llvm::Module& module)
      : steps_(tape.instructions()),
        target_(target),
        module_(module),
        builder_(module.getContext()),
        vector_(llvm::FixedVectorType::get(builder_.getDoubleTy(), target.lanes)),
        alignment_(target.lanes * sizeof(double)),
        values_(steps_.size()),
        uses_(steps_.size()),
        fused_(steps_.size()) {
    const std::vector<llvm::Type*> pointers(tape.buffer_sizes().size(), builder_.getPtrTy());
    function_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), pointers, false),
                                       llvm::Function::ExternalLinkage, name, module);
    function_->setDoesNotThrow();
    function_->addFnAttr("min-legal-vector-width", std::to_string(target.lanes * 64));
    function_->addFnAttr("probe-stack", "inline-asm");
    for (llvm::Argument& argument : function_->args()) argument.addAttr(llvm::Attribute::NoAlias);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function_));
  }

  void Emit() {
    Survey();
    for (int i = 0; i < steps_.size(); ++i) {
      const Instruction& step = steps_[i];
      if (step.kind == Kind::kNumber) {
        values_[i] = Splat(step.number);
      } else if (step.kind == Kind::kLoad) {
        intact_loads_[{step.buffer, step.slot}] = i;
      } else if (step.kind == Kind::kStore) {
        Store(step);
      } else if (!fused_[i] && values_[i] == nullptr) {
        if (++operations_ % kOperationsInBlock == 0) BeginBlock();
        values_[i] = Calculate(step);
      }
    }
    builder_.CreateRetVoid();
  }

 private:
  // Finds the products to fuse, and the sines and cosines that share an angle.
  void Survey() {
    for (int i = 0; i < steps_.size(); ++i) {
      const Instruction& step = steps_[i];
      const int arity = step.kind == Kind::kStore ? 1 : Arity(step.op);
      for (int k = 0; k < arity; ++k) ++uses_[step.operands[k]];
      if (step.op == Op::kSin) sines_[step.operands[0]] = i;
      if (step.op == Op::kCos) cosines_[step.operands[0]] = i;
    }
    for (const Instruction& step : steps_) {
      if (step.op != Op::kAdd && step.op != Op::kSubtract) continue;
      const auto fusible = [&](int i) { return steps_[i].op == Op::kMultiply && uses_[i] == 1 ? i : -1; };
      const int product = std::max(fusible(step.operands[0]), fusible(step.operands[1]));
      if (product >= 0) fused_[product] = true;
    }
  }

  Value* Splat(double number) const { return llvm::ConstantFP::get(vector_, number); }
  Value* Address(const Instruction& step) {
    return builder_.CreateConstInBoundsGEP1_32(vector_, function_->getArg(step.buffer), step.slot);
  }

  void BeginBlock() {
    auto* block = llvm::BasicBlock::Create(module_.getContext(), "", function_);
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
    for (const int load : std::exchange(loaded_in_block_, {})) {
      if (intact_loads_.contains(std::pair(steps_[load].buffer, steps_[load].slot))) values_[load] = nullptr;
    }
  }

  Value* Get(int index) {
    if (values_[index] == nullptr) {
      values_[index] = builder_.CreateAlignedLoad(vector_, Address(steps_[index]), alignment_);
      loaded_in_block_.push_back(index);
    }
    return values_[index];
  }

  // What the slot held has to stay in a register from here on.
  void Store(const Instruction& step) {
    Value* value = Number(step.operands[0]);
    if (const auto load = intact_loads_.extract(std::pair(step.buffer, step.slot))) Get(load.mapped());
    builder_.CreateAlignedStore(value, Address(step), alignment_);
  }

  // Conditions stay masks until they are used as numbers.
  Value* Number(int index) {
    Value* value = Get(index);
    return value->getType() == vector_ ? value : builder_.CreateSelect(value, Splat(1), Splat(0));
  }
  Value* Condition(int index) {
    Value* value = Get(index);
    return value->getType() == vector_ ? builder_.CreateFCmpUNE(value, Splat(0)) : value;
  }

  Value* Calculate(const Instruction& step) {
    const auto [i, j, k] = step.operands;
    // clang-format off
    switch (step.op) {
      case Op::kAdd: case Op::kSubtract: return Sum(i, j, step.op == Op::kSubtract);
      case Op::kNot: return builder_.CreateNot(Condition(i));
      case Op::kAnd: return builder_.CreateAnd(Condition(i), Condition(j));
      case Op::kOr: return builder_.CreateOr(Condition(i), Condition(j));
      case Op::kSelect: return builder_.CreateSelect(Condition(i), Number(j), Number(k));
      case Op::kSin: case Op::kCos: return SineOrCosine(step);
      default: break;
    }
    Value* a = Number(i);
    Value* b = Arity(step.op) > 1 ? Number(j) : nullptr;
    switch (step.op) {
      case Op::kNegate: return builder_.CreateFNeg(a);
      case Op::kReciprocal: return builder_.CreateFDiv(Splat(1), a);
      case Op::kSqrt: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, a);
      case Op::kAbs: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, a);
      case Op::kTan: return Sleef("tan", 35, {a});
      case Op::kAsin: return Sleef("asin", 35, {a});
      case Op::kAcos: return Sleef("acos", 35, {a});
      case Op::kAtan: return Sleef("atan", 35, {a});
      case Op::kTanh: return Sleef("tanh", 35, {a});
      case Op::kExp: return Sleef("exp", 10, {a});
      case Op::kLog: return Sleef("log", 35, {a});
      case Op::kPow: return Sleef("pow", 10, {a, b});
      case Op::kAtan2: return Sleef("atan2", 35, {a, b});
      case Op::kMultiply: return builder_.CreateFMul(a, b);
      case Op::kMin: return builder_.CreateSelect(builder_.CreateFCmpOLT(a, b), a, b);
      case Op::kMax: return builder_.CreateSelect(builder_.CreateFCmpOGT(a, b), a, b);
      case Op::kLess: return builder_.CreateFCmpOLT(a, b);
      case Op::kLane: return Permute(a, b);
      default: llvm_unreachable("not an operation");
    }
    // clang-format on
  }

  Value* Sum(int i, int j, bool subtract) {
    if (!fused_[i] && !fused_[j]) {
      return subtract ? builder_.CreateFSub(Number(i), Number(j)) : builder_.CreateFAdd(Number(i), Number(j));
    }
    const Instruction& product = steps_[fused_[i] ? i : j];
    std::array<Value*, 3> operands = {Number(product.operands[0]), Number(product.operands[1]),
                                      Number(fused_[i] ? j : i)};
    Value*& negated = operands[fused_[i] ? 2 : 0];
    if (subtract) negated = builder_.CreateFNeg(negated);
    return builder_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {vector_}, operands);
  }

  // LLVM recognises this as one instruction where the CPU has it.
  Value* Permute(Value* source, Value* lanes) {
    Value* indices = builder_.CreateFPToSI(lanes, llvm::FixedVectorType::get(builder_.getInt64Ty(), target_.lanes));
    Value* result = llvm::PoisonValue::get(vector_);
    for (int lane = 0; lane < target_.lanes; ++lane) {
      Value* element = builder_.CreateExtractElement(source, builder_.CreateExtractElement(indices, lane));
      result = builder_.CreateInsertElement(result, element, lane);
    }
    return result;
  }

  Value* SineOrCosine(const Instruction& step) {
    const int angle = step.operands[0];
    const bool sine = step.op == Op::kSin;
    if (!target_.has_sincos || !sines_.contains(angle) || !cosines_.contains(angle)) {
      return Sleef(sine ? "sin" : "cos", 35, {Number(angle)});
    }
    if (pair_ == nullptr) {
      llvm::BasicBlock& entry = function_->getEntryBlock();
      pair_ = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(llvm::ArrayType::get(vector_, 2));
    }
    Sleef("sincos", 35, {pair_, Number(angle)}, builder_.getVoidTy());
    values_[sines_[angle]] = builder_.CreateAlignedLoad(vector_, pair_, alignment_);
    values_[cosines_[angle]] =
        builder_.CreateAlignedLoad(vector_, builder_.CreateConstInBoundsGEP1_32(vector_, pair_, 1), alignment_);
    return values_[sine ? sines_[angle] : cosines_[angle]];
  }

  Value* Sleef(std::string_view function, int tenths_of_ulp, llvm::ArrayRef<Value*> arguments,
               llvm::Type* result = nullptr) {
    std::vector<llvm::Type*> types;
    for (Value* argument : arguments) types.push_back(argument->getType());
    llvm::FunctionCallee callee =
        module_.getOrInsertFunction(fmt::format("{}{}d{}_u{}{}", target_.sleef_prefix, function, target_.lanes,
                                                tenths_of_ulp, target_.sleef_suffix),
                                    llvm::FunctionType::get(result == nullptr ? vector_ : result, types, false));
    llvm::cast<llvm::Function>(callee.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);
    return builder_.CreateCall(callee, arguments);
  }

  const std::vector<Instruction>& steps_;
  const VectorTarget& target_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::Type* vector_;
  llvm::Align alignment_;
  llvm::Function* function_;
  Value* pair_ = nullptr;
  std::vector<Value*> values_;
  int operations_ = 0;
  absl::flat_hash_map<std::pair<int, int>, int> intact_loads_;  // By buffer and slot, until that is overwritten.
  std::vector<int> loaded_in_block_;
  std::vector<int> uses_;
  std::vector<bool> fused_;
  absl::flat_hash_map<int, int> sines_;  // From the angle's instruction to the function's.
  absl::flat_hash_map<int, int> cosines_;
};

}  // namespace

void EmitFunction(const Tape& tape, const std::string& name, const VectorTarget& target, llvm::Module& module) {
  Emitter(tape, name, target, module).Emit();
}

}  // namespace understudy::symbolic
