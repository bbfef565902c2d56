#include "koopman/plant_file.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "model/scope.h"
#include "model/uses.h"
#include "model/yaml_text.h"
#include "recording/names.h"
#include "recording/signal.h"
#include "recording/units.h"

namespace understudy::koopman {
namespace {

using model::YamlScalar;

constexpr double kSlightNoise = 1e-3;  // Of a state's whole noise.

std::string Sum(const Basis& basis, const Selection& rate, const std::function<std::string(double)>& coefficient) {
  std::vector<std::string> terms;
  for (int k = 0; k < rate.terms.size(); ++k) {
    const std::string term = basis.Text(rate.terms[k]);
    const bool bare = rate.coefficients[k] == 1 && !term.empty();
    terms.push_back(bare ? term : coefficient(rate.coefficients[k]) + (term.empty() ? "" : "*") + term);
  }
  return terms.empty() ? "0" : absl::StrReplaceAll(fmt::to_string(fmt::join(terms, " + ")), {{"+ -", "- "}});
}

const recording::Column* ColumnFor(const recording::Recording& recording, const std::string& name) {
  if (const recording::Column* exact = recording.Find(name)) return exact;
  const auto column = std::ranges::find(recording.columns, recording::Key(name), [](const recording::Column& other) {
    return recording::Key(recording::SplitHeading(other.name).stem);
  });
  return column == recording.columns.end() ? nullptr : &*column;
}

// The column's own, but for degrees, of which no sine can be taken.
std::string UnitFor(const recording::Column& column) {
  const std::string unit = column.unit.empty() ? recording::SplitHeading(column.name).unit : column.unit;
  for (const std::string per : {"", "/s"}) {
    if (recording::ParseUnit(unit) == recording::ParseUnit("deg" + per)) return "rad" + per;
  }
  return unit;
}

std::string NoiseText(const model::Plant& plant, const Matrix& noise) {
  std::string text;
  for (int process = 0; process < noise.cols(); ++process) {
    std::vector<std::string> entries;
    for (int i = process; i < noise.rows(); ++i) {
      if (std::abs(noise(i, process)) <= std::max(kSlightNoise * noise.row(i).norm(), 1e-12)) continue;
      entries.push_back(fmt::format("{}: {:.3g}", YamlScalar(plant.states[i].name), noise(i, process)));
    }
    if (!entries.empty()) text += fmt::format("  - {{{}}}\n", fmt::join(entries, ", "));
  }
  return text.empty() ? "" : "noise:\n" + text;
}

}  // namespace

absl::StatusOr<Source> Outline(const recording::Recording& recording, std::span<const std::string> states,
                               std::span<const std::string> controls, bool with_limits) {
  std::string text = "name: outline\n";
  for (const auto& [key, names] : {std::pair("states", states), {"controls", controls}}) {
    text += fmt::format("{}:\n", key);
    for (const std::string& name : names) {
      const recording::Column* column = ColumnFor(recording, name);
      if (column == nullptr || !column->words.empty()) {
        return BadInput({.file = recording.name, .key = key},
                        fmt::format("there is no column of numbers named '{}'{}", name,
                                    model::Alternatives(name, model::NamesOf(recording.columns))));
      }
      if (!symbolic::IsName(name)) {
        return BadInput({.file = recording.name, .key = key},
                        fmt::format("'{}' cannot be a name in an equation; rename it with --map NAME={}", name, name));
      }
      text += fmt::format("  - {{name: {}", YamlScalar(name));
      if (const std::string unit = UnitFor(*column); !unit.empty()) text += ", unit: " + YamlScalar(unit);
      const auto [least, most] = recording::Range(column->values);
      if (with_limits && names.data() == controls.data() && least <= most)
        text += fmt::format(", min: {}, max: {}", least, most);
      text += "}\n";
    }
  }
  text += "dynamics:\n";
  for (const std::string& name : states) text += fmt::format("  {}: 0\n", YamlScalar(name));
  return Source{"the states and controls", text};
}

absl::StatusOr<Source> WritePlant(const Source& outline, const model::Plant& plant, const std::string& name,
                                  const std::string& description, const Basis& basis, const Generator& generator) {
  const absl::StatusOr<model::YamlTree> tree = model::MergeUses(outline);
  if (!tree.ok()) return tree.status();
  if (std::ranges::any_of(tree->front().children, [&](int entry) { return (*tree)[entry].key == "links"; })) {
    return BadInput({.file = outline.name, .key = "links"},
                    "give the plant's dynamics, and so cannot be kept; name the columns with --states and --controls, "
                    "or fit the links with `identify`");
  }
  std::string parameters = "parameters:\n";
  for (const model::Parameter& kept : plant.parameters) {
    parameters += fmt::format("  {}: {}\n", YamlScalar(kept.name), kept.value);
  }
  const model::Scope scope(plant);
  std::string dynamics = "dynamics:\n";
  int number = 0;
  for (int i = 0; i < plant.states.size(); ++i) {
    const std::string sum = Sum(basis, generator.rates[i], [&](double value) {
      std::string parameter;
      while (parameter.empty() || scope.names().contains(parameter)) parameter = fmt::format("c{}", ++number);
      parameters += fmt::format("  {}: {:.9g}\n", parameter, value);
      return parameter;
    });
    dynamics += fmt::format("  {}: {}\n", YamlScalar(plant.states[i].name), YamlScalar(sum));
  }
  std::string text =
      fmt::format("name: {}\ndescription: {}\n{}", YamlScalar(name), YamlScalar(description), parameters);
  constexpr std::array kReplaced = {"name", "description", "parameters", "dynamics", "noise", "uncertainty"};
  for (const int entry : tree->front().children) {
    if (std::ranges::count(kReplaced, (*tree)[entry].key) == 0) text += model::YamlEntry(*tree, entry);
  }
  return Source{name + ".yaml", text + dynamics + NoiseText(plant, generator.noise)};
}

std::string Equation(const Basis& basis, const Selection& rate) {
  return Sum(basis, rate, [](double value) { return fmt::format("{:.4g}", value); });
}

}  // namespace understudy::koopman
