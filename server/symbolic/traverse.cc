#include "symbolic/traverse.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace understudy::symbolic {
namespace {

absl::flat_hash_set<int> Ids(std::span<const Expr> nodes) {
  absl::flat_hash_set<int> ids;
  for (const Expr& node : nodes) {
    if (!node.is_constant()) ids.insert(node.id());
  }
  return ids;
}

// The ids of `variables` and of every node under `roots` that uses one.
absl::flat_hash_set<int> Dependents(std::span<const Expr> roots, std::span<const Expr> variables) {
  absl::flat_hash_set<int> ids = Ids(variables);
  for (const Expr& node : Reachable(roots)) {
    for (int i = 0; i < node.arity(); ++i) {
      if (ids.contains(node.operand(i).id())) ids.insert(node.id());
    }
  }
  return ids;
}

}  // namespace

Exprs Reachable(std::span<const Expr> roots, const std::function<bool(Expr)>& is_leaf) {
  Exprs found;
  std::vector<bool> seen;
  const auto visit = [&](Expr node) {
    if (node.is_constant()) return;
    if (seen.empty()) seen.resize(node.graph()->size());
    if (seen[node.id()]) return;
    seen[node.id()] = true;
    found.push_back(node);
  };
  std::ranges::for_each(roots, visit);
  for (size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): `found` grows.
    const Expr node = found[next];
    if (is_leaf && is_leaf(node)) continue;
    for (int i = 0; i < node.arity(); ++i) visit(node.operand(i));
  }
  std::ranges::sort(found, {}, &Expr::id);
  return found;
}

Exprs Largest(std::span<const Expr> roots, const std::function<bool(Expr)>& qualifies) {
  Exprs nodes = Reachable(roots, qualifies);
  std::erase_if(nodes, std::not_fn(qualifies));
  return nodes;
}

Exprs Substitute(std::span<const Expr> roots, std::span<const Expr> from, std::span<const Expr> to) {
  absl::flat_hash_map<int, Expr> images;
  for (size_t i = 0; i < from.size(); ++i) images[from[i].id()] = to[i];
  const auto image = [&](Expr node) { return node.is_constant() ? node : images.at(node.id()); };
  for (const Expr& node : Reachable(roots, [&](Expr node) { return images.contains(node.id()); })) {
    if (images.contains(node.id())) continue;
    if (node.op() == Op::kLoop) {
      Exprs operands;
      for (int i = 0; i < node.arity(); ++i) operands.push_back(image(node.operand(i)));
      images[node.id()] = node.graph()->Loop(node.body(), std::move(operands));
      continue;
    }
    std::array<Expr, 3> operands;
    for (int i = 0; i < node.arity(); ++i) operands[i] = image(node.operand(i));
    images[node.id()] = node.op() == Op::kVariable ? node : Apply(node.op(), operands[0], operands[1], operands[2]);
  }
  Exprs results;
  for (const Expr& root : roots) results.push_back(image(root));
  return results;
}

std::vector<bool> DependsOn(std::span<const Expr> roots, std::span<const Expr> variables) {
  const absl::flat_hash_set<int> dependents = Dependents(roots, variables);
  std::vector<bool> depends;
  for (const Expr& root : roots) depends.push_back(dependents.contains(root.id()));
  return depends;
}

Exprs Frontier(std::span<const Expr> roots, std::span<const Expr> late) {
  const absl::flat_hash_set<int> dependents = Dependents(roots, late);
  return Largest(roots, [&](Expr node) { return !dependents.contains(node.id()); });
}

Exprs Invariants(std::span<const Expr> roots) { return Largest(roots, &Expr::is_invariant); }

Exprs Join(std::initializer_list<std::span<const Expr>> parts) {
  Exprs joined;
  for (const std::span<const Expr> part : parts) joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

}  // namespace understudy::symbolic
