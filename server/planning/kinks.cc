#include "planning/kinks.h"

#include "symbolic/traverse.h"

namespace understudy::planning {

using symbolic::Expr;
using symbolic::Exprs;
using symbolic::Op;

SplitCost SplitAtKinks(Expr cost, const Exprs& variables) {
  const Exprs nodes = symbolic::Reachable({&cost, 1});
  const std::vector<bool> flags = symbolic::DependsOn(nodes, variables);
  absl::flat_hash_map<int, bool> varies;
  for (size_t i = 0; i < nodes.size(); ++i) varies[nodes[i].id()] = flags[i];

  SplitCost split;
  absl::flat_hash_map<int, Expr> factors;
  const auto add = [&](Expr factor, Expr node) {
    if (varies[node.id()]) {
      factors[node.id()] += factor;
    } else {
      split.smooth += factor * node;
    }
  };
  add(1, cost);
  for (size_t i = nodes.size(); i-- > 0;) {
    const Expr node = nodes[i];
    const Expr factor = factors[node.id()];
    if (factor.Is(0)) continue;
    const Op op = node.op();
    const Expr a = Arity(op) > 0 ? node.operand(0) : 0;
    const Expr b = Arity(op) > 1 ? node.operand(1) : 0;
    if (op == Op::kNegate) {
      add(-factor, a);
    } else if (op == Op::kAdd || op == Op::kSubtract) {
      add(factor, a);
      add(op == Op::kAdd ? factor : -factor, b);
    } else if (op == Op::kMultiply && varies[a.id()] != varies[b.id()]) {
      varies[a.id()] ? add(factor * b, a) : add(factor * a, b);
    } else if (op == Op::kAbs || op == Op::kMax || op == Op::kMin) {
      // The factor's sign is known only when the task runs. The concave part stays as it is.
      const Expr convex = op == Op::kMin ? Min(0, factor) : Max(0, factor);
      split.smooth += (factor - convex) * node;
      if (op == Op::kAbs) {
        split.kinks.push_back({a, -convex, convex});
      } else {
        add(convex, a);
        split.kinks.push_back({op == Op::kMax ? a - b : b - a, 0, Abs(convex)});
      }
    } else {
      split.smooth += factor * node;
    }
  }
  if (split.kinks.empty()) split.smooth = cost;
  return split;
}

}  // namespace understudy::planning
