#include "symbolic/expr.h"

#include <bit>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

namespace understudy::symbolic {
namespace {

constexpr double kLargestExpandedPower = 64;

bool IsNegation(Expr a) { return a.op() == Op::kNegate; }

// Products keep an invariant factor, if they have one, as their first operand.
bool IsScaled(Expr a) { return a.op() == Op::kMultiply && a.operand(0).is_invariant() && !a.is_invariant(); }

// The rules call Apply on strictly simpler operands, so the recursion is shallow.
// NOLINTBEGIN(misc-no-recursion)
std::optional<Expr> SimplifySum(Expr a, Expr b) {
  if (a.Is(0)) return b;
  if (b.Is(0)) return a;
  if (IsNegation(b)) return a - b.operand(0);
  if (IsNegation(a)) return b - a.operand(0);
  if (a.SameAs(b)) return 2 * a;
  return std::nullopt;
}

std::optional<Expr> SimplifyDifference(Expr a, Expr b) {
  if (b.Is(0)) return a;
  if (a.Is(0)) return -b;
  if (a.SameAs(b)) return Expr(0);
  if (IsNegation(b)) return a + b.operand(0);
  if (IsNegation(a)) return -(a.operand(0) + b);
  return std::nullopt;
}

std::optional<Expr> SimplifyProduct(Expr a, Expr b) {
  if (a.Is(0)) return a;
  if (a.Is(1)) return b;
  if (a.Is(-1)) return -b;
  if (IsNegation(a)) return -(a.operand(0) * b);
  if (IsNegation(b)) return -(a * b.operand(0));
  if (a.is_constant() && a.value() < 0) return -(-a * b);
  if (a.is_invariant() && IsScaled(b)) return (a * b.operand(0)) * b.operand(1);
  return std::nullopt;
}

std::optional<Expr> SimplifyPower(Expr base, Expr exponent) {
  const double n = exponent.value();
  if (!exponent.is_constant() || 2 * n != std::round(2 * n) || std::abs(n) > kLargestExpandedPower) return std::nullopt;
  if (n == 0) return Expr(1);
  if (n == 1) return base;
  if (n < 0) return 1 / Pow(base, -n);
  if (n != std::round(n)) return Pow(base, n - 0.5) * Sqrt(base);
  const Expr half = Pow(base, std::floor(n / 2));
  return std::fmod(n, 2) == 0 ? half * half : half * half * base;
}

std::optional<Expr> Simplify(Op op, Expr a, Expr b, Expr c) {
  switch (op) {
    case Op::kNegate:
      if (IsNegation(a)) return a.operand(0);
      break;
    case Op::kAdd:
      return SimplifySum(a, b);
    case Op::kSubtract:
      return SimplifyDifference(a, b);
    case Op::kMultiply:
      return SimplifyProduct(a, b);
    case Op::kPow:
      return SimplifyPower(a, b);
    case Op::kAnd:
      if (a.is_constant()) return a.Is(0) ? a : b;
      break;
    case Op::kOr:
      if (a.is_constant()) return a.Is(0) ? b : a;
      break;
    case Op::kSelect:
      if (a.is_constant()) return a.Is(0) ? c : b;
      if (b.SameAs(c)) return b;
      if (a.op() == Op::kNot) return Select(a.operand(0), c, b);
      break;
    default:
      break;
  }
  return std::nullopt;
}
// NOLINTEND(misc-no-recursion)

bool Commutes(Op op) { return op == Op::kAdd || op == Op::kMultiply || op == Op::kAnd || op == Op::kOr; }

}  // namespace

int Arity(Op op) {
  if (op <= Op::kVariable) return 0;
  if (op <= Op::kNot) return 1;
  return op == Op::kSelect ? 3 : 2;
}

bool IsCostly(Op op) {
  return op == Op::kReciprocal || op == Op::kSqrt || (op >= Op::kSin && op <= Op::kLog) || op == Op::kPow ||
         op == Op::kAtan2;
}

double Compute(Op op, double a, double b, double c) {
  // clang-format off
  switch (op) {
    case Op::kConstant: case Op::kVariable: case Op::kLane: case Op::kResult: case Op::kLoop: return a;
    case Op::kNegate: return -a;
    case Op::kReciprocal: return 1 / a;
    case Op::kSqrt: return std::sqrt(a);
    case Op::kAbs: return std::abs(a);
    case Op::kSin: return std::sin(a);
    case Op::kCos: return std::cos(a);
    case Op::kTan: return std::tan(a);
    case Op::kAsin: return std::asin(a);
    case Op::kAcos: return std::acos(a);
    case Op::kAtan: return std::atan(a);
    case Op::kTanh: return std::tanh(a);
    case Op::kExp: return std::exp(a);
    case Op::kLog: return std::log(a);
    case Op::kNot: return a == 0 ? 1 : 0;
    case Op::kAdd: return a + b;
    case Op::kSubtract: return a - b;
    case Op::kMultiply: return a * b;
    case Op::kPow: return std::pow(a, b);
    case Op::kAtan2: return std::atan2(a, b);
    case Op::kMin: return a < b ? a : b;
    case Op::kMax: return a > b ? a : b;
    case Op::kLess: return a < b ? 1 : 0;
    case Op::kAnd: return a != 0 && b != 0 ? 1 : 0;
    case Op::kOr: return a != 0 || b != 0 ? 1 : 0;
    case Op::kSelect: return a != 0 ? b : c;
  }
  // clang-format on
  return a;
}

Op Expr::op() const { return is_constant() ? Op::kConstant : graph_->nodes_[id_].op; }

int Expr::arity() const {
  if (op() != Op::kLoop) return Arity(op());
  return static_cast<int>(graph_->loops_[graph_->nodes_[id_].operands[0]].operands.size());
}

const std::shared_ptr<const LoopBody>& Expr::body() const {
  return graph_->loops_[graph_->nodes_[id_].operands[0]].body;
}

Expr Expr::operand(int index) const {
  if (op() == Op::kLoop) return graph_->loops_[graph_->nodes_[id_].operands[0]].operands[index];
  const int id = graph_->nodes_[id_].operands[index];
  return id < 0 ? Expr(graph_->constants_[~id]) : Expr(graph_, id);
}

bool Expr::is_invariant() const { return is_constant() || graph_->nodes_[id_].invariant; }

bool Expr::SameAs(const Expr& other) const {
  return graph_ == other.graph_ && id_ == other.id_ && value_ == other.value_;
}

Exprs Graph::Variables(size_t count) {
  Exprs variables(count);
  for (Expr& variable : variables) variable = Variable();
  return variables;
}

Exprs Graph::Parameters(size_t count) {
  Exprs parameters(count);
  for (Expr& parameter : parameters) parameter = Parameter();
  return parameters;
}

Expr Graph::Loop(std::shared_ptr<const LoopBody> body, Exprs operands) {
  nodes_.push_back({Op::kLoop, false, {static_cast<int>(loops_.size())}});
  loops_.push_back({std::move(body), std::move(operands)});
  return {this, size() - 1};
}

Expr Graph::Leaf(bool invariant) {
  nodes_.push_back({Op::kVariable, invariant, {}});
  return {this, size() - 1};
}

Expr Graph::Intern(Op op, const std::array<Expr, 3>& operands) {
  if (size() >= kMaxNodes) throw std::length_error("too many nodes");
  Node node{op, true, {}};
  for (int i = 0; i < Arity(op); ++i) {
    const Expr& operand = operands[i];
    node.invariant = node.invariant && operand.is_invariant();
    node.operands[i] = operand.id();
    if (operand.is_constant()) {
      const auto [entry, added] =
          constant_ids_.try_emplace(std::bit_cast<uint64_t>(operand.value()), constants_.size());
      if (added) constants_.push_back(operand.value());
      node.operands[i] = ~entry->second;
    }
  }
  const auto [entry, added] =
      node_ids_.try_emplace({static_cast<int>(op), node.operands[0], node.operands[1], node.operands[2]}, size());
  if (added) nodes_.push_back(node);
  return {this, entry->second};
}

Expr Apply(Op op, Expr a, Expr b, Expr c) {  // NOLINT(misc-no-recursion)
  Graph* graph = a.graph();
  if (graph == nullptr) graph = b.is_constant() ? c.graph() : b.graph();
  if (graph == nullptr) return Compute(op, a.value(), b.value(), c.value());
  if (Commutes(op) && std::pair(!b.is_invariant(), b.id()) < std::pair(!a.is_invariant(), a.id())) std::swap(a, b);
  if (const std::optional<Expr> simpler = Simplify(op, a, b, c)) return *simpler;
  return graph->Intern(op, {a, b, c});
}

Expr operator/(Expr a, Expr b) {  // NOLINT(misc-no-recursion)
  if (a.is_constant() && b.is_constant()) return a.value() / b.value();
  return a * Apply(Op::kReciprocal, b);
}

}  // namespace understudy::symbolic
