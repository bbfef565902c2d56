#include "support/values.h"

#include "symbolic/traverse.h"

namespace understudy::testing {

std::map<std::string, double> ValuesOf(const model::Plant& plant, const std::map<std::string, double>& point) {
  symbolic::Exprs symbols = {plant.time};
  symbolic::Exprs numbers = {0};
  for (const model::Parameter& parameter : plant.parameters) {
    symbols.push_back(parameter.symbol);
    numbers.emplace_back(parameter.value);
  }
  for (const auto* signals : {&plant.states, &plant.controls}) {
    for (const model::Signal& signal : *signals) {
      symbols.push_back(signal.symbol);
      numbers.emplace_back(point.contains(signal.name) ? point.at(signal.name) : 0);
    }
  }
  std::map<std::string, double> values;
  for (const auto& [prefix, formulas] : {std::pair("", &plant.outputs), {"d/dt ", &plant.dynamics}}) {
    symbolic::Exprs roots;
    for (const model::Formula& formula : *formulas) roots.push_back(formula.value);
    roots = symbolic::Substitute(roots, symbols, numbers);
    for (size_t i = 0; i < roots.size(); ++i) values[prefix + (*formulas)[i].name] = roots[i].value();
  }
  return values;
}

}  // namespace understudy::testing
