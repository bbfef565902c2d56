#include "symbolic/sincos.h"

#include <llvm/IR/IRBuilder.h>

#include <array>
#include <numbers>
#include <vector>

namespace understudy::symbolic {
namespace {

using llvm::Value;

constexpr double kQuarterTurn = std::numbers::pi / 2;
constexpr double kRestOfQuarterTurn = 6.123233995736766e-17;  // What a double leaves out of it.
constexpr double kRounder = 0x1.8p52;  // Adding it rounds to a whole number, which the lowest bits then hold.
constexpr int kLastPower = 16;         // Of the Taylor series. Within an eighth of a turn, the rest is below 5e-17.

Value* Fma(Value* a, Value* b, Value* c, llvm::IRBuilderBase& builder) {
  return builder.CreateIntrinsic(llvm::Intrinsic::fma, {a->getType()}, {a, b, c});
}

// -1/first! + z/(first + 2)! - ..., summed in pairs (Estrin's scheme) so that few operations wait for one another.
Value* Series(int first, const std::array<Value*, 3>& powers_of_z, llvm::IRBuilderBase& builder) {
  std::vector<Value*> terms;
  double coefficient = 1;
  for (int power = first; power <= kLastPower; power += 2) {
    coefficient /= -power * (power - 1);
    terms.push_back(llvm::ConstantFP::get(powers_of_z[0]->getType(), coefficient));
  }
  for (Value* power : powers_of_z) {
    std::vector<Value*> pairs;
    for (size_t i = 0; i < terms.size(); i += 2) {
      pairs.push_back(i + 1 < terms.size() ? Fma(terms[i + 1], power, terms[i], builder) : terms[i]);
    }
    terms = pairs;
  }
  return terms[0];
}

}  // namespace

std::pair<Value*, Value*> EmitSineAndCosine(Value* angle, llvm::IRBuilderBase& builder) {
  auto* vector = llvm::cast<llvm::VectorType>(angle->getType());
  auto* integers = llvm::VectorType::getInteger(vector);
  const auto number = [&](double value) { return llvm::ConstantFP::get(vector, value); };

  Value* rounded = Fma(angle, number(1 / kQuarterTurn), number(kRounder), builder);
  Value* quarters = builder.CreateFSub(rounded, number(kRounder));
  Value* rest = Fma(quarters, number(-kQuarterTurn), angle, builder);
  rest = Fma(quarters, number(-kRestOfQuarterTurn), rest, builder);
  // Only a huge angle leaves more. A NaN passes.
  rest = builder.CreateSelect(builder.CreateFCmpOLT(number(1), rest), number(1), rest);
  rest = builder.CreateSelect(builder.CreateFCmpOGT(number(-1), rest), number(-1), rest);

  std::array<Value*, 3> powers = {builder.CreateFMul(rest, rest)};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = builder.CreateFMul(powers[i - 1], powers[i - 1]);
  Value* sine = Fma(Series(3, powers, builder), builder.CreateFMul(powers[0], rest), rest, builder);
  Value* cosine = Fma(Series(2, powers, builder), powers[0], number(1), builder);

  // An odd number of quarter turns swaps the two, and a half turn changes their signs.
  Value* bits = builder.CreateBitCast(rounded, integers);
  Value* odd = builder.CreateShl(bits, 63);
  Value* half = builder.CreateAnd(builder.CreateShl(bits, 62), uint64_t{1} << 63);
  Value* swap = builder.CreateIsNeg(odd);
  const auto flip = [&](Value* value, Value* sign) {
    return builder.CreateBitCast(builder.CreateXor(builder.CreateBitCast(value, integers), sign), vector);
  };
  return {flip(builder.CreateSelect(swap, cosine, sine), half),
          flip(builder.CreateSelect(swap, sine, cosine), builder.CreateXor(half, odd))};
}

}  // namespace understudy::symbolic
