// Walks over the part of a graph that some expressions need. None of them recurses, so depth is no limit.
#pragma once

#include <functional>
#include <span>

#include "symbolic/expr.h"

namespace understudy::symbolic {

// Every node that `roots` need, variables included, operands first. The walk does not look below a node for which
// `is_leaf` holds.
Exprs Reachable(std::span<const Expr> roots, const std::function<bool(Expr)>& is_leaf = nullptr);

// `roots` with each node of `from` replaced by its counterpart in `to`. If `to` lies in another graph, `from` must
// cover every variable that `roots` use; the graph of `roots` is then only read. With numbers in `to`, this evaluates.
// Neither works for loops, which stay in their own graph.
Exprs Substitute(std::span<const Expr> roots, std::span<const Expr> from, std::span<const Expr> to);

// For each of `roots`, whether it uses any of `variables`.
std::vector<bool> DependsOn(std::span<const Expr> roots, std::span<const Expr> variables);

// The subexpressions of `roots` that qualify and are needed by something that does not, or are roots themselves.
Exprs Largest(std::span<const Expr> roots, const std::function<bool(Expr)>& qualifies);

// The largest subexpressions of `roots` that use none of `late`: what can be computed before those are known.
Exprs Frontier(std::span<const Expr> roots, std::span<const Expr> late);

// The largest invariant subexpressions of `roots`, numbers aside.
Exprs Invariants(std::span<const Expr> roots);

Exprs Join(std::initializer_list<std::span<const Expr>> parts);

}  // namespace understudy::symbolic
