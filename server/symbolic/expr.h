// Scalar expressions in a shared graph. Equal expressions are one node, and trivial ones are folded as they are made,
// so ordinary arithmetic traced on Expr inherits the sparsity of its inputs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace understudy::symbolic {

// clang-format off
enum class Op : uint8_t {
  kConstant, kVariable,
  kNegate, kReciprocal, kSqrt, kAbs, kSin, kCos, kTan, kAsin, kAcos, kAtan, kTanh, kExp, kLog, kNot,
  kAdd, kSubtract, kMultiply, kPow, kAtan2, kMin, kMax, kLess, kAnd, kOr, kLane, kResult,
  kSelect,
  kLoop,
};
// clang-format on

int Arity(Op op);  // Of any but kLoop.
// Whether it is a division, a root or a library call.
bool IsCostly(Op op);

// The value of an operation on numbers. Conditions are 0 or 1; operands beyond its arity are ignored.
double Compute(Op op, double a, double b, double c);

class Graph;
struct LoopBody;

// A number, or a node of a Graph that must outlive it. The operands of one operation share a graph.
class Expr {
 public:
  Expr(double value = 0) : value_(value) {}  // NOLINT(google-explicit-constructor): numbers are expressions.

  bool is_constant() const { return graph_ == nullptr; }
  bool Is(double value) const { return is_constant() && value_ == value; }
  double value() const { return value_; }  // Of a constant.
  Graph* graph() const { return graph_; }
  int id() const { return id_; }  // Of a node. Operands have lower ids than their results.

  Op op() const;
  int arity() const;
  Expr operand(int index) const;
  const std::shared_ptr<const LoopBody>& body() const;  // Of a loop.
  // Whether it depends on nothing but numbers and parameters, and so can be computed once, outside any loop.
  bool is_invariant() const;
  // Identity, not equality of value.
  bool SameAs(const Expr& other) const;

 private:
  friend class Graph;
  Expr(Graph* graph, int id) : graph_(graph), id_(id) {}

  Graph* graph_ = nullptr;
  double value_ = 0;
  int id_ = -1;
};

using Exprs = std::vector<Expr>;

// What a loop calculates for each item: `results`, from the nodes `shared` and the variables `item`. The loop's
// operands stand for `shared` and then for each item in turn. It has no value itself: Apply(kResult, loop, i) is the
// i-th of the results of all its items.
struct LoopBody {
  Exprs shared;
  Exprs item;
  Exprs results;
};

// Reading a graph from several threads is safe; making expressions in it is not.
class Graph {
 public:
  // Making a node beyond this many throws std::length_error, which the compiler reports as bad input.
  static constexpr int kMaxNodes = 3'000'000;

  Graph() = default;
  Graph(const Graph&) = delete;  // Expressions point at their graph.
  Graph& operator=(const Graph&) = delete;

  Expr Variable() { return Leaf(false); }
  Expr Parameter() { return Leaf(true); }  // A variable that is invariant.
  Exprs Variables(size_t count);
  Exprs Parameters(size_t count);
  Expr Loop(std::shared_ptr<const LoopBody> body, Exprs operands);

  int size() const { return static_cast<int>(nodes_.size()); }

 private:
  friend class Expr;
  friend Expr Apply(Op op, Expr a, Expr b, Expr c);

  struct Node {
    Op op;
    bool invariant;
    std::array<int, 3> operands;  // A node's id, or ~i for constants_[i]. For a loop, its place in loops_.
  };
  struct LoopNode {
    std::shared_ptr<const LoopBody> body;
    Exprs operands;
  };

  Expr Leaf(bool invariant);
  Expr Intern(Op op, const std::array<Expr, 3>& operands);

  std::vector<Node> nodes_;
  std::vector<LoopNode> loops_;
  std::vector<double> constants_;
  absl::flat_hash_map<uint64_t, int> constant_ids_;
  absl::flat_hash_map<std::array<int, 4>, int> node_ids_;
};

// The simplified result of any operation but kConstant, kVariable and kLoop.
Expr Apply(Op op, Expr a, Expr b = 0, Expr c = 0);

inline Expr operator-(Expr a) { return Apply(Op::kNegate, a); }
inline Expr operator+(Expr a, Expr b) { return Apply(Op::kAdd, a, b); }
inline Expr operator-(Expr a, Expr b) { return Apply(Op::kSubtract, a, b); }
inline Expr operator*(Expr a, Expr b) { return Apply(Op::kMultiply, a, b); }
// Multiplies by the reciprocal, which derivatives and other quotients then share.
Expr operator/(Expr a, Expr b);
inline Expr& operator+=(Expr& a, Expr b) { return a = a + b; }
inline Expr& operator-=(Expr& a, Expr b) { return a = a - b; }
inline Expr& operator*=(Expr& a, Expr b) { return a = a * b; }
inline Expr operator<(Expr a, Expr b) { return Apply(Op::kLess, a, b); }
inline Expr operator>(Expr a, Expr b) { return b < a; }
inline Expr operator!(Expr a) { return Apply(Op::kNot, a); }
inline Expr operator&(Expr a, Expr b) { return Apply(Op::kAnd, a, b); }
inline Expr operator|(Expr a, Expr b) { return Apply(Op::kOr, a, b); }

inline Expr Sqrt(Expr a) { return Apply(Op::kSqrt, a); }
inline Expr Abs(Expr a) { return Apply(Op::kAbs, a); }
inline Expr Sin(Expr a) { return Apply(Op::kSin, a); }
inline Expr Cos(Expr a) { return Apply(Op::kCos, a); }
inline Expr Exp(Expr a) { return Apply(Op::kExp, a); }
inline Expr Log(Expr a) { return Apply(Op::kLog, a); }
inline Expr Pow(Expr a, Expr b) { return Apply(Op::kPow, a, b); }
// Min and Max give `b` when either is NaN.
inline Expr Min(Expr a, Expr b) { return Apply(Op::kMin, a, b); }
inline Expr Max(Expr a, Expr b) { return Apply(Op::kMax, a, b); }
inline Expr Clamp(Expr a, Expr low, Expr high) { return Min(high, Max(low, a)); }
inline Expr Select(Expr condition, Expr then, Expr otherwise) { return Apply(Op::kSelect, condition, then, otherwise); }
// In a compiled kernel, what `a` is in the SIMD lane numbered `lane`.
inline Expr Lane(Expr a, Expr lane) { return Apply(Op::kLane, a, lane); }

}  // namespace understudy::symbolic
