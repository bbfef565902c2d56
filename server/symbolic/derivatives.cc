#include "symbolic/derivatives.h"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <queue>
#include <utility>

#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

constexpr double kTiny = 1e-50;

// The derivative of a node by one of its operands.
Expr Partial(Expr y, int index) {
  const Expr a = y.operand(0);
  const Expr b = Arity(y.op()) > 1 ? y.operand(1) : 0;
  const bool first = index == 0;
  // clang-format off
  switch (y.op()) {
    case Op::kNegate: return -1;
    case Op::kReciprocal: return -(y * y);
    case Op::kSqrt: return 0.5 / (y + kTiny);
    case Op::kAbs: return Select(a < 0, -1, a > 0);
    case Op::kSin: return Cos(a);
    case Op::kCos: return -Sin(a);
    case Op::kTan: return 1 + y * y;
    case Op::kAsin: return 1 / Sqrt(1 - a * a);
    case Op::kAcos: return -1 / Sqrt(1 - a * a);
    case Op::kAtan: return 1 / (1 + a * a);
    case Op::kTanh: return 1 - y * y;
    case Op::kExp: return y;
    case Op::kLog: return 1 / a;
    case Op::kAdd: return 1;
    case Op::kSubtract: return first ? 1 : -1;
    case Op::kMultiply: return first ? b : a;
    case Op::kPow: return first ? b * Clamp(Pow(a, b - 1), -1 / kTiny, 1 / kTiny) : y * Log(a + kTiny);
    case Op::kAtan2: return (first ? b : -a) / (a * a + b * b + kTiny);
    case Op::kMin: return first ? a < b : !(a < b);
    case Op::kMax: return first ? a > b : !(a > b);
    case Op::kSelect: return first ? 0 : Select(a, index == 1, index == 2);
    default: return 0;
  }
  // clang-format on
}

// The nodes between `variables` and `roots`, operands first, and each one's place in that list.
struct ActiveNodes {
  ActiveNodes(std::span<const Expr> roots, std::span<const Expr> variables) {
    for (const Expr& variable : variables) Add(variable);
    for (const Expr& node : Reachable(roots)) {
      if (node.op() == Op::kLoop) {
        (void)std::fputs("A loop cannot be differentiated.\n", stderr);
        std::abort();
      }
      for (int i = 0; i < Arity(node.op()); ++i) {
        if (Has(node.operand(i))) Add(node);
      }
    }
  }
  void Add(Expr node) {
    if (places.try_emplace(node.id(), nodes.size()).second) nodes.push_back(node);
  }
  bool Has(Expr node) const { return places.contains(node.id()); }
  int PlaceOf(Expr node) const { return places.at(node.id()); }

  Exprs nodes;
  absl::flat_hash_map<int, int> places;
};

// The chain rule as a graph whose edges carry partial derivatives. Eliminating the vertices that add no edges, cheapest
// first (Markowitz's rule), does the work of reverse mode where that is best. What is left is swept forwards for one
// variable at a time, which needs far fewer registers than eliminating it would.
class LinearisedGraph {
 public:
  explicit LinearisedGraph(size_t size) : incoming_(size), outgoing_(size) {}

  void AddEdge(int from, int to, Expr partial) {
    if (partial.Is(0)) return;
    incoming_[to][from] += partial;
    outgoing_[from].insert(to);
  }

  void Eliminate(int begin, int end) {
    std::priority_queue<std::pair<int64_t, int>> queue;  // The least cost first, then the latest vertex.
    const auto offer = [&](int vertex) {
      if (vertex >= begin && vertex < end) queue.emplace(-Cost(vertex), vertex);
    };
    for (int vertex = begin; vertex < end; ++vertex) offer(vertex);
    while (!queue.empty()) {
      const auto [negated_cost, vertex] = queue.top();
      queue.pop();
      if (-negated_cost != Cost(vertex)) continue;
      if (Cost(vertex) > 1) break;
      const auto sources = std::exchange(incoming_[vertex], {});
      const auto targets = std::exchange(outgoing_[vertex], {});
      for (const int target : targets) {
        const Expr outer = incoming_[target].extract(vertex).mapped();
        for (const auto& [source, inner] : sources) AddEdge(source, target, outer * inner);
        offer(target);
      }
      for (const auto& [source, inner] : sources) {
        outgoing_[source].erase(vertex);
        offer(source);
      }
    }
  }

  // The derivative of every remaining vertex by one that has no incoming edges.
  Exprs Sweep(int input) const {
    Exprs tangents(incoming_.size());
    tangents[input] = 1;
    for (size_t vertex = 0; vertex < incoming_.size(); ++vertex) {
      Exprs partials;
      Exprs sources;
      for (const auto& [source, partial] : incoming_[vertex]) {
        partials.push_back(partial);
        sources.push_back(tangents[source]);
      }
      tangents[vertex] = Dot(partials, sources, tangents[vertex]);
    }
    return tangents;
  }

 private:
  // The edges that eliminating a vertex adds, less those that it removes, plus one.
  int64_t Cost(int vertex) const {
    return (static_cast<int64_t>(incoming_[vertex].size()) - 1) * (static_cast<int64_t>(outgoing_[vertex].size()) - 1);
  }

  std::vector<absl::btree_map<int, Expr>> incoming_;
  std::vector<absl::btree_set<int>> outgoing_;
};

// `node` as factor * core, where the factor is not active.
std::pair<Expr, Expr> SplitFactor(Expr node, const ActiveNodes& active) {
  Expr factor = 1;
  while (node.op() == Op::kMultiply && active.Has(node.operand(0)) != active.Has(node.operand(1))) {
    const int core = active.Has(node.operand(0)) ? 0 : 1;
    factor *= node.operand(1 - core);
    node = node.operand(core);
  }
  return {factor, node};
}

// The second derivative of a function of one active operand by that operand.
Expr SecondPartial(Expr node) {
  Graph scratch;
  const Exprs operands = scratch.Variables(2);
  const Expr exponent = node.op() == Op::kPow ? node.operand(1) : 0;
  const Expr function = Apply(node.op(), operands[0], operands[1]);
  return Substitute(Hessian(function, std::span(operands).first(1)).entries(), operands,
                    Exprs{node.operand(0), exponent})[0];
}

}  // namespace

ExprMatrix Jacobian(std::span<const Expr> functions, std::span<const Expr> variables) {
  const ActiveNodes active(functions, variables);
  const int inputs = static_cast<int>(variables.size());
  const int outputs = static_cast<int>(active.nodes.size());
  LinearisedGraph graph(outputs + functions.size());
  for (int place = inputs; place < outputs; ++place) {
    const Expr node = active.nodes[place];
    for (int i = 0; i < Arity(node.op()); ++i) {
      if (active.Has(node.operand(i))) graph.AddEdge(active.PlaceOf(node.operand(i)), place, Partial(node, i));
    }
  }
  for (int row = 0; row < functions.size(); ++row) {
    if (active.Has(functions[row])) graph.AddEdge(active.PlaceOf(functions[row]), outputs + row, 1);
  }
  graph.Eliminate(inputs, outputs);
  ExprMatrix jacobian(functions.size(), variables.size());
  for (int col = 0; col < inputs; ++col) {
    const Exprs tangents = graph.Sweep(col);
    for (size_t row = 0; row < functions.size(); ++row) jacobian(row, col) = tangents[outputs + row];
  }
  return jacobian;
}

Exprs Gradient(Expr function, std::span<const Expr> variables) { return Jacobian({&function, 1}, variables).entries(); }

ExprMatrix Hessian(Expr function, std::span<const Expr> variables) {
  return ExprMatrix::Symmetric(variables.size(), Jacobian(Gradient(function, variables), variables).Lower());
}

ExprMatrix ConvexHessian(Expr cost, std::span<const Expr> variables) {
  const ActiveNodes active({&cost, 1}, variables);
  absl::flat_hash_map<int, Expr> adjoints{{cost.id(), 1}};
  Exprs residuals;
  Exprs curvatures;
  const auto add_curvature = [&](Expr residual, Expr curvature) {
    if (curvature.Is(0)) return;
    residuals.push_back(residual);
    curvatures.push_back(Max(0, curvature));
  };
  for (size_t place = active.nodes.size(); place-- > variables.size();) {
    const Expr node = active.nodes[place];
    const Expr adjoint = adjoints[node.id()];
    if (adjoint.Is(0)) continue;
    if (node.op() == Op::kMultiply) {
      const auto [left_factor, left] = SplitFactor(node.operand(0), active);
      const auto [right_factor, right] = SplitFactor(node.operand(1), active);
      if (left.SameAs(right)) {
        add_curvature(left, 2 * adjoint * left_factor * right_factor);
        continue;
      }
    } else if (Arity(node.op()) == 1 || (node.op() == Op::kPow && !active.Has(node.operand(1)))) {
      add_curvature(node.operand(0), adjoint * SecondPartial(node));
    }
    for (int i = 0; i < Arity(node.op()); ++i) {
      if (active.Has(node.operand(i))) adjoints[node.operand(i).id()] += adjoint * Partial(node, i);
    }
  }

  ExprMatrix hessian(variables.size(), variables.size());
  AddOuterProducts(Jacobian(residuals, variables), curvatures, hessian);
  return hessian;
}

}  // namespace understudy::symbolic
