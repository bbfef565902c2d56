#include "symbolic/schedule.h"

#include <utility>
#include <vector>

namespace understudy::symbolic {
namespace {

class Scheduler {
 public:
  Scheduler(const Exprs& nodes, const std::function<bool(Expr)>& is_loaded) : nodes_(nodes), facts_(nodes.size()) {
    for (int place = 0; place < nodes.size(); ++place) {
      const Expr node = nodes[place];
      places_[node.id()] = place;
      Facts& facts = facts_[place];
      facts.loaded = is_loaded(node);
      if (facts.loaded) continue;
      facts.on_demand = node.op() != Op::kLoop && !IsCostly(node.op());
      ForOperands(place, [&](int operand) {
        facts.on_demand = false;
        ++facts_[operand].uses;
        facts_[operand].user = place;
      });
    }
  }

  Exprs Order() && {
    for (int place = 0; place < nodes_.size(); ++place) {
      if (facts_[place].on_demand && facts_[place].uses > 0) continue;
      for (int next = place; next >= 0 && !facts_[next].done; next = Follower(next)) {
        ForOperands(next, [&](int operand) { Take(operand); });
        Take(next);
      }
    }
    return std::move(order_);
  }

 private:
  struct Facts {
    bool loaded = false;
    bool on_demand = false;
    bool done = false;
    int uses = 0;
    int user = -1;
  };

  // Those that are computed.
  template <class Visit>
  void ForOperands(int place, Visit visit) const {
    const Expr node = nodes_[place];
    for (int i = 0; !facts_[place].loaded && i < node.arity(); ++i) {
      const auto found = places_.find(node.operand(i).id());
      if (found != places_.end() && !facts_[found->second].loaded) visit(found->second);
    }
  }

  void Take(int place) {
    if (!std::exchange(facts_[place].done, true)) order_.push_back(nodes_[place]);
  }

  // A node's only user, if that can come next, or -1.
  int Follower(int place) const {
    if (facts_[place].uses != 1) return -1;
    const int user = facts_[place].user;
    if (nodes_[user].op() == Op::kLoop) return -1;
    bool ready = true;
    // Sums of products stay side by side, as they were traced.
    ForOperands(user, [&](int operand) {
      ready &= facts_[operand].done || (facts_[operand].on_demand && nodes_[operand].op() != Op::kMultiply);
    });
    return ready ? user : -1;
  }

  const Exprs& nodes_;
  absl::flat_hash_map<int, int> places_;
  std::vector<Facts> facts_;
  Exprs order_;
};

}  // namespace

Exprs Schedule(const Exprs& nodes, const std::function<bool(Expr)>& is_loaded) {
  return Scheduler(nodes, is_loaded).Order();
}

}  // namespace understudy::symbolic
