#include "symbolic/emit.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <utility>
#include <vector>

#include "symbolic/sincos.h"

namespace understudy::symbolic {
namespace {

using Kind = Instruction::Kind;
using llvm::Value;

// Short basic blocks keep LLVM's time linear in a kernel's size. Each block also loads its inputs afresh, which is
// cheaper than keeping them and spilling them. Together they halve compilation and speed up large kernels by a third.
constexpr int kOperationsInBlock = 48;

class Emitter {
 public:
  Emitter(const Tape& tape, const std::string& name, const VectorTarget& target, llvm::Module& module)
      : steps_(tape.instructions()),
        loops_(tape.loops()),
        target_(target),
        module_(module),
        builder_(module.getContext()),
        vector_(llvm::FixedVectorType::get(builder_.getDoubleTy(), target.lanes)),
        mask_(llvm::FixedVectorType::get(builder_.getIntNTy(target.has_mask_registers ? 1 : 64), target.lanes)),
        alignment_(target.lanes * sizeof(double)),
        values_(steps_.size()),
        homes_(steps_.size()),
        uses_(steps_.size()),
        fused_(steps_.size()) {
    const std::vector<llvm::Type*> pointers(tape.buffer_sizes().size(), builder_.getPtrTy());
    function_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), pointers, false),
                                       llvm::Function::ExternalLinkage, name, module);
    function_->setDoesNotThrow();
    function_->addFnAttr("min-legal-vector-width", std::to_string(target.lanes * 64));
    function_->addFnAttr("probe-stack", "inline-asm");
    for (llvm::Argument& argument : function_->args()) {
      argument.addAttr(llvm::Attribute::NoAlias);
      buffers_.push_back(&argument);
    }
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function_));
    if (!loops_.empty()) buffers_.push_back(builder_.CreateAlloca(llvm::ArrayType::get(vector_, tape.scratch_size())));
  }

  llvm::Function* Emit() {  // NOLINT(misc-no-recursion): a loop's body is a function.
    Survey();
    for (int i = 0; i < steps_.size(); ++i) {
      const Instruction& step = steps_[i];
      if (step.kind == Kind::kNumber) {
        values_[i] = Splat(step.number);
      } else if (step.kind == Kind::kLoad) {
        Remember(i, step);
      } else if (step.kind == Kind::kStore) {
        if (steps_[step.operands[0]].kind != Kind::kCompute) CountOperation();
        Store(step);
      } else if (step.kind == Kind::kLoop) {
        Repeat(loops_[step.slot]);
      } else if (!fused_[i] && values_[i] == nullptr && homes_[i] == nullptr) {
        CountOperation();
        values_[i] = Calculate(step);
      }
    }
    builder_.CreateRetVoid();
    return function_;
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
    return builder_.CreateConstInBoundsGEP1_32(vector_, buffers_[step.buffer], step.slot);
  }

  void CountOperation() {
    if (++operations_ % kOperationsInBlock == 0) BeginBlock();
  }

  void BeginBlock() {
    auto* block = llvm::BasicBlock::Create(module_.getContext(), "", function_);
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
    for (const int index : std::exchange(in_memory_too_, {})) {
      if (homes_[index] != nullptr) values_[index] = nullptr;
    }
  }

  void Repeat(const Loop& loop) {  // NOLINT(misc-no-recursion)
    llvm::Function* body = Emitter(*loop.body, "body", target_, module_).Emit();
    body->setLinkage(llvm::Function::InternalLinkage);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    BeginBlock();
    llvm::BasicBlock* again = builder_.GetInsertBlock();
    llvm::PHINode* item = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    const auto row = [&](int first, int stride) {
      Value* slot = builder_.CreateAdd(builder_.getInt64(first), builder_.CreateMul(item, builder_.getInt64(stride)));
      return builder_.CreateInBoundsGEP(vector_, buffers_.back(), slot);
    };
    const std::vector<int>& sizes = loop.body->buffer_sizes();
    builder_.CreateCall(body, {row(loop.shared, 0), row(loop.items, sizes[1]), row(loop.results, sizes[2])});
    Value* next = builder_.CreateAdd(item, builder_.getInt64(1));
    item->addIncoming(builder_.getInt64(0), before);
    item->addIncoming(next, again);
    auto* after = llvm::BasicBlock::Create(module_.getContext(), "", function_);
    builder_.CreateCondBr(builder_.CreateICmpEQ(next, builder_.getInt64(loop.count)), after, again);
    builder_.SetInsertPoint(after);
  }

  Value* Get(int index) {
    if (values_[index] == nullptr) {
      values_[index] = builder_.CreateAlignedLoad(vector_, Address(*homes_[index]), alignment_);
      in_memory_too_.push_back(index);
    }
    return values_[index];
  }

  // Notes that the slot of `access` holds a value.
  void Remember(int index, const Instruction& access) {
    homes_[index] = &access;
    tenants_[{access.buffer, access.slot}] = index;
  }

  // What the slot held has to stay in a register from here on.
  void Store(const Instruction& step) {
    const int index = step.operands[0];
    Value* value = Number(index);
    if (const auto tenant = tenants_.extract(std::pair(step.buffer, step.slot))) {
      Get(tenant.mapped());
      homes_[tenant.mapped()] = nullptr;
    }
    builder_.CreateAlignedStore(value, Address(step), alignment_);
    if (steps_[index].kind == Kind::kNumber || homes_[index] != nullptr || IsMask(index)) return;
    Remember(index, step);
    in_memory_too_.push_back(index);
  }

  // Conditions stay masks until they are used as numbers. Left as single bits on a CPU without registers for those,
  // LLVM would pack and unpack them between blocks.
  bool IsMask(int index) { return Get(index)->getType() == mask_; }
  Value* AsMask(Value* bits) { return builder_.CreateSExt(bits, mask_); }
  Value* Mask(int index) { return IsMask(index) ? Get(index) : AsMask(Bits(index)); }
  Value* Bits(int index) {
    if (!IsMask(index)) return builder_.CreateFCmpUNE(Get(index), Splat(0));
    return target_.has_mask_registers ? Get(index) : builder_.CreateIsNeg(Get(index));
  }
  Value* Number(int index) {
    return IsMask(index) ? builder_.CreateSelect(Bits(index), Splat(1), Splat(0)) : Get(index);
  }

  Value* Calculate(const Instruction& step) {
    const auto [i, j, k] = step.operands;
    // clang-format off
    switch (step.op) {
      case Op::kAdd: case Op::kSubtract: return Sum(i, j, step.op == Op::kSubtract);
      case Op::kNot: return builder_.CreateNot(Mask(i));
      case Op::kAnd: return builder_.CreateAnd(Mask(i), Mask(j));
      case Op::kOr: return builder_.CreateOr(Mask(i), Mask(j));
      case Op::kSelect:
        if (IsMask(j) && IsMask(k)) return builder_.CreateSelect(Bits(i), Mask(j), Mask(k));
        return builder_.CreateSelect(Bits(i), Number(j), Number(k));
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
      case Op::kLess: return AsMask(builder_.CreateFCmpOLT(a, b));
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

  // LLVM recognises this as one instruction where the CPU has it. AVX2 has it only for halves of doubles.
  Value* Permute(Value* source, Value* lanes) {
    const int parts = target_.lanes == 4 ? 2 : 1;
    const int count = parts * target_.lanes;
    llvm::IntegerType* part = builder_.getIntNTy(64 / parts);
    Value* indices = builder_.CreateFPToSI(lanes, llvm::FixedVectorType::get(part, target_.lanes));
    auto* type = llvm::FixedVectorType::get(part, count);
    if (parts == 2) {
      indices = builder_.CreateShuffleVector(builder_.CreateShl(indices, 1), {0, 0, 1, 1, 2, 2, 3, 3});
      const std::array<uint32_t, 8> halves = {0, 1, 0, 1, 0, 1, 0, 1};
      indices = builder_.CreateOr(indices, llvm::ConstantDataVector::get(module_.getContext(), halves));
      source = builder_.CreateBitCast(source, type);
    }
    Value* result = llvm::PoisonValue::get(source->getType());
    for (int i = 0; i < count; ++i) {
      Value* element = builder_.CreateExtractElement(source, builder_.CreateExtractElement(indices, i));
      result = builder_.CreateInsertElement(result, element, i);
    }
    return builder_.CreateBitCast(result, vector_);
  }

  Value* SineOrCosine(const Instruction& step) {
    const int angle = step.operands[0];
    const bool sine = step.op == Op::kSin;
    if (!target_.has_fma) return Sleef(sine ? "sin" : "cos", 35, {Number(angle)});
    const auto [its_sine, its_cosine] = EmitSineAndCosine(Number(angle), builder_);
    if (sines_.contains(angle)) values_[sines_[angle]] = its_sine;
    if (cosines_.contains(angle)) values_[cosines_[angle]] = its_cosine;
    return sine ? its_sine : its_cosine;
  }

  Value* Sleef(std::string_view function, int tenths_of_ulp, llvm::ArrayRef<Value*> arguments) {
    const std::vector<llvm::Type*> types(arguments.size(), vector_);
    llvm::FunctionCallee callee =
        module_.getOrInsertFunction(fmt::format("{}{}d{}_u{}{}", target_.sleef_prefix, function, target_.lanes,
                                                tenths_of_ulp, target_.sleef_suffix),
                                    llvm::FunctionType::get(vector_, types, false));
    llvm::cast<llvm::Function>(callee.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);
    return builder_.CreateCall(callee, arguments);
  }

  const std::vector<Instruction>& steps_;
  const std::vector<Loop>& loops_;
  const VectorTarget& target_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::Type* vector_;
  llvm::Type* mask_;
  llvm::Align alignment_;
  llvm::Function* function_;
  std::vector<Value*> buffers_;
  std::vector<Value*> values_;
  int operations_ = 0;
  std::vector<const Instruction*> homes_;  // The load or store whose slot still holds each value, if any.
  absl::flat_hash_map<std::pair<int, int>, int> tenants_;  // The other way round, by buffer and slot.
  std::vector<int> in_memory_too_;                         // Those that this block has loaded or stored.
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
