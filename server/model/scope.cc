#include "model/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/limits.h"
#include "symbolic/traverse.h"

namespace understudy::model {

Scope::Scope(const Plant& plant)
    : graph_(*plant.graph),
      names_{{"t", plant.time}},
      kinds_{{"t", "the time"}, {"pi", "3.14159..."}, {"trial", "a recording's first column"}, {"null", "'no value'"}} {
  const auto add = [&](const std::string& name, std::string_view kind, symbolic::Expr value) {
    kinds_[name] = kind;
    names_[name] = value;
  };
  for (const Parameter& parameter : plant.parameters) add(parameter.name, "a parameter", parameter.symbol);
  for (const Signal& state : plant.states) add(state.name, "a state", state.symbol);
  for (const Signal& control : plant.controls) add(control.name, "a control", control.symbol);
  for (const Formula& output : plant.outputs) add(output.name, "an output", output.value);
}

void Scope::Declare(const Yaml& where, const std::string& name, std::string_view kind, symbolic::Expr value) {
  if (const std::string fault = LabelFault(name); !fault.empty()) return where.Fail("the name " + fault);
  if (!symbolic::IsName(name)) {
    return where.Fail(fmt::format("'{}' cannot be a name: {}", name,
                                  name.find(':') == std::string::npos
                                      ? "use only A-Z, a-z, 0-9 and _, and do not start with a digit"
                                      : "put a space after the colon"));
  }
  if (const auto [taken, added] = kinds_.try_emplace(name, kind); !added) {
    return where.Fail(fmt::format("the name '{}' already stands for {}", name, taken->second));
  }
  names_[name] = value;
}

Formula Scope::Read(const Yaml& yaml, std::string name) { return Build(yaml, Parse(yaml), std::move(name)); }

symbolic::Syntax Scope::Parse(const Yaml& yaml) {
  if (!yaml.present()) yaml.Fail("needs an expression");
  absl::StatusOr<symbolic::Syntax> syntax = symbolic::Syntax::Parse(yaml.Text());
  if (!syntax.ok()) yaml.Fail(std::string(syntax.status().message()));
  return std::move(syntax).value_or(symbolic::Syntax());
}

Formula Scope::Build(const Yaml& yaml, const symbolic::Syntax& syntax, std::string name) {
  if (!yaml.ok()) return {};
  for (const std::string_view used : syntax.UsedNames()) used_.emplace(std::string(used));
  const absl::StatusOr<symbolic::Expr> value = syntax.Build(names_);
  if (!value.ok()) yaml.Fail(std::string(value.status().message()));
  if (graph_.size() > kMaxGraphNodes) {
    yaml.Fail(fmt::format("the equations are over the limit of {} distinct operations", kMaxGraphNodes));
  }
  return {std::move(name), value.value_or(0), yaml.place()};
}

void ForbidControls(const Yaml& where, symbolic::Expr value, const Plant& plant, std::string_view what) {
  const symbolic::Exprs needed = symbolic::Reachable({&value, 1});
  for (const Signal& control : plant.controls) {
    if (std::ranges::binary_search(needed, control.symbol.id(), {}, &symbolic::Expr::id)) {
      return where.Fail(
          fmt::format("{} cannot use the control '{}', directly or through an output", what, control.name));
    }
  }
}

std::string RangeFault(const Signal& signal, double value) {
  if (!std::isfinite(value)) return fmt::format("'{}' must be a finite number", signal.name);
  if (value < signal.min) return fmt::format("'{}' is {}, below its min of {}", signal.name, value, signal.min);
  if (value > signal.max) return fmt::format("'{}' is {}, above its max of {}", signal.name, value, signal.max);
  return "";
}

}  // namespace understudy::model
