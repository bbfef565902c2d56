// The names that a file's expressions may use.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>

#include "model/plant.h"
#include "model/yaml_file.h"
#include "symbolic/parser.h"

namespace understudy::model {

// Errors go to the file of the Yaml value at fault.
class Scope {
 public:
  // The time, and all that `plant` has so far. Expressions are made in its graph.
  explicit Scope(const Plant& plant);

  // Claims a name for a `kind` of thing, such as "a state". It must be well formed, free and not reserved.
  void Declare(const Yaml& where, const std::string& name, std::string_view kind, symbolic::Expr value = 0);
  // Changes what a declared name stands for.
  void Define(const std::string& name, symbolic::Expr value) { names_[name] = value; }

  // The expression in `yaml`, which must be present.
  Formula Read(const Yaml& yaml, std::string name);
  // The same in two steps, for a reader that must first see which names it uses.
  static symbolic::Syntax Parse(const Yaml& yaml);
  Formula Build(const Yaml& yaml, const symbolic::Syntax& syntax, std::string name);

  const symbolic::Names& names() const { return names_; }

  // Whether an expression read here has named it.
  bool IsUsed(const std::string& name) const { return used_.contains(name); }

 private:
  const symbolic::Graph& graph_;
  symbolic::Names names_;
  absl::flat_hash_map<std::string, std::string_view> kinds_;
  absl::flat_hash_set<std::string> used_;
};

// Fails if `value` depends on a control, even through outputs. `what` is such as "a final cost".
void ForbidControls(const Yaml& where, symbolic::Expr value, const Plant& plant, std::string_view what);

// Why `value` is not within the limits of `signal`; empty if it is.
std::string RangeFault(const Signal& signal, double value);

template <class Named>
std::vector<std::string> NamesOf(const std::vector<Named>& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const Named& thing : things) names.push_back(thing.name);
  return names;
}

}  // namespace understudy::model
