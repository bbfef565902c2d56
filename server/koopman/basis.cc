#include "koopman/basis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/scope.h"
#include "symbolic/parser.h"

namespace understudy::koopman {

absl::StatusOr<Basis> Basis::Create(const model::Plant& plant, std::span<const std::string> angles,
                                    std::span<const std::string> own) {
  if (own.size() > kMostOwn) return BadInput({.key = "basis"}, fmt::format("holds up to {} expressions", kMostOwn));
  const std::vector<std::string> states = model::NamesOf(plant.states);
  for (const std::string& angle : angles) {
    if (std::ranges::count(states, angle) > 0) continue;
    return BadInput({.key = "angles"}, fmt::format("'{}' is not a state{}", angle, model::Alternatives(angle, states)));
  }
  Basis basis;
  basis.controls_ = static_cast<int>(plant.controls.size());
  basis.factors_ = model::NamesOf(plant.controls);
  basis.factors_.insert(basis.factors_.begin(), "1");
  for (const model::Signal& state : plant.states) {
    basis.factors_.push_back(state.name);
    basis.angles_.push_back(state.unit == "rad" || std::ranges::count(angles, state.name) > 0);
    if (!basis.angles_.back()) continue;
    for (const char* function : {"sin", "cos"}) basis.factors_.push_back(fmt::format("{}({})", function, state.name));
  }
  const int first_own = static_cast<int>(basis.factors_.size());
  for (const std::string& text : own) basis.factors_.push_back(fmt::format("({})", text));

  symbolic::Graph graph;
  symbolic::Names names;
  symbolic::Exprs inputs;
  for (const auto* signals : {&plant.states, &plant.controls}) {
    for (const model::Signal& signal : *signals) inputs.push_back(names[signal.name] = graph.Variable());
  }
  for (const model::Parameter& parameter : plant.parameters) {
    inputs.push_back(names[parameter.name] = graph.Variable());
    basis.parameters_.push_back(parameter.value);
  }
  symbolic::Exprs values;
  std::vector<Term> single = {{}};
  std::vector<Term> with_own_controls;
  for (int i = 0; i < basis.factors_.size(); ++i) {
    const auto syntax = symbolic::Syntax::Parse(i < first_own ? basis.factors_[i] : own[i - first_own]);
    const absl::StatusOr<symbolic::Expr> value = syntax.ok() ? syntax->Build(names) : syntax.status();
    if (!value.ok()) {
      return BadInput({.key = fmt::format("basis[{}]", i - first_own)}, std::string(value.status().message()));
    }
    values.push_back(*value);
    const bool controlled = std::ranges::any_of(syntax->UsedNames(), [&](std::string_view name) {
      return std::ranges::count(plant.controls, name, &model::Signal::name) > 0;
    });
    if (i > basis.controls_) (controlled ? with_own_controls : single).push_back({i});
  }
  basis.tape_.emplace(inputs, values);

  std::vector<Term> products;
  for (int i = basis.controls_ + 1; i < first_own; ++i) {
    for (int j = i; j < first_own; ++j) products.push_back({i, j});
  }
  if (single.size() * (1 + basis.controls_) > kMostTerms) {
    return BadInput({.key = "basis"}, fmt::format("{} observables and {} controls make more than {} terms",
                                                  single.size(), basis.controls_, kMostTerms));
  }
  basis.AddTerms(single, true);
  basis.AddTerms(with_own_controls, false);
  if (basis.size() + products.size() <= kMostTerms) {
    basis.AddTerms(products, basis.size() + (products.size() * (1 + basis.controls_)) <= kMostTerms);
  }
  return basis;
}

void Basis::AddTerms(const std::vector<Term>& observables, bool with_controls) {
  for (Term term : observables) {
    for (term.back() = 0; term.back() <= (with_controls ? controls_ : 0); ++term.back()) terms_.push_back(term);
  }
}

std::string Basis::Text(int term) const {
  std::vector<std::string_view> parts;
  for (const int factor : terms_[term]) {
    if (factor != 0) parts.push_back(factors_[factor]);
  }
  return fmt::to_string(fmt::join(parts, "*"));
}

int Basis::Factors(int term) const { return 3 - static_cast<int>(std::ranges::count(terms_[term], 0)); }

bool Basis::is_signal(int term) const { return symbolic::IsName(Text(term)); }

std::vector<double> Basis::FactorsAt(std::span<const double> point) const {
  std::vector<double> inputs(point.begin(), point.end());
  inputs.insert(inputs.end(), parameters_.begin(), parameters_.end());
  return (*tape_)(inputs);
}

void Basis::Evaluate(std::span<const double> point, std::span<double> values) const {
  const std::vector<double> factors = FactorsAt(point);
  for (int term = 0; term < size(); ++term) values[term] = Value(term, factors);
}

}  // namespace understudy::koopman
