#include "symbolic/loops.h"

#include <algorithm>
#include <memory>

#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

// An item with fewer slots than one in this many that are not zero is written out, where its zeros fold away.
constexpr int kSparse = 3;

// A slot that is the same in all items stays as it is, and each other one becomes a variable.
struct Pattern {
  Pattern(std::span<const Exprs> items, Graph& graph) : item(items[0]) {
    for (size_t slot = 0; slot < item.size(); ++slot) {
      if (std::ranges::all_of(items, [&](const Exprs& other) { return other[slot].SameAs(item[slot]); })) continue;
      varying.push_back(slot);
      variables.push_back(item[slot] = graph.Variable());
    }
  }

  Exprs item;
  std::vector<size_t> varying;
  Exprs variables;
};

// Empty if it is not worth a loop.
std::vector<Exprs> InLoop(std::span<const Exprs> items, const std::function<Exprs(const Exprs&)>& function,
                          size_t least_operations, Graph& graph) {
  const Pattern pattern(items, graph);
  const Exprs results = function(pattern.item);
  std::vector<bool> varies = DependsOn(results, pattern.variables);
  for (size_t i = 0; i < results.size(); ++i) varies[i] = varies[i] && results[i].op() != Op::kVariable;
  const auto body = std::make_shared<LoopBody>();
  body->item = pattern.variables;
  for (size_t i = 0; i < results.size(); ++i) {
    if (varies[i]) body->results.push_back(results[i]);
  }
  body->shared = Frontier(body->results, body->item);
  const size_t operations = Reachable(body->results).size() - Reachable(body->shared).size();
  if (body->results.empty() || operations * items.size() < least_operations) return {};

  Exprs operands = body->shared;
  for (const Exprs& item : items) {
    for (const size_t slot : pattern.varying) operands.push_back(item[slot]);
  }
  const Expr loop = graph.Loop(body, std::move(operands));
  std::vector<Exprs> mapped;
  int place = 0;
  for (const Exprs& item : items) {
    Exprs& each = mapped.emplace_back(results);
    for (size_t i = 0; i < each.size(); ++i) {
      if (varies[i]) {
        each[i] = Apply(Op::kResult, loop, place++);
      } else {
        const auto slot = std::ranges::find_if(pattern.item, [&](Expr value) { return value.SameAs(results[i]); });
        if (slot != pattern.item.end()) each[i] = item[slot - pattern.item.begin()];
      }
    }
  }
  return mapped;
}

}  // namespace

std::vector<Exprs> Map(std::span<const Exprs> items, const std::function<Exprs(const Exprs&)>& function,
                       size_t least_operations) {
  Graph* graph = nullptr;
  std::vector<Exprs> dense;
  std::vector<bool> is_dense;
  for (const Exprs& item : items) {
    const auto filled = std::ranges::count_if(item, [](Expr slot) { return !slot.Is(0); });
    is_dense.push_back(kSparse * filled >= item.size());
    if (!is_dense.back()) continue;
    dense.push_back(item);
    for (const Expr& slot : item) graph = slot.is_constant() ? graph : slot.graph();
  }
  std::vector<Exprs> looped;
  if (graph != nullptr && dense.size() > 1) looped = InLoop(dense, function, least_operations, *graph);
  std::vector<Exprs> results;
  for (size_t i = 0, next = 0; i < items.size(); ++i) {
    results.push_back(is_dense[i] && !looped.empty() ? std::move(looped[next++]) : function(items[i]));
  }
  return results;
}

}  // namespace understudy::symbolic
