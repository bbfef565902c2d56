#include "recording/matcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recording/names.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

constexpr double kLargestLikelyAngle = 4 * std::numbers::pi;
constexpr size_t kMostListed = 12;

std::string List(std::span<const std::string> names) {
  return fmt::format("{}{}", fmt::join(names.first(std::min(names.size(), kMostListed)), ", "),
                     names.size() > kMostListed ? ", ..." : "");
}

bool IsEmpty(const TableColumn& column) {
  return column.problem.ok() && std::ranges::all_of(column.values, [](double value) { return std::isnan(value); });
}

// Whether the table is in the form that we write, which is in the plant's units by definition.
bool IsClean(const Table& table, const model::Plant& plant) {
  const auto has = [&](const std::string& name) { return std::ranges::count(table.columns, name, &Column::name) > 0; };
  return has("t") && (has("trial") || !table.trials.empty()) &&
         std::ranges::all_of(plant.states, has, &model::Signal::name);
}

}  // namespace

ColumnMatcher::ColumnMatcher(const ImportOptions& options, const model::Plant* plant, std::vector<Reference> wanted,
                             Summary& summary)
    : options_(options), plant_(plant), wanted_(std::move(wanted)), summary_(summary) {
  references_ = wanted_;
  for (const auto& [name, column] : options.map) references_.push_back({"--map", column});
  for (const auto& [column, unit] : options.units) references_.push_back({"--unit", column});
  for (const auto& [column, scale] : options.scales) references_.push_back({"--scale", column});
  for (const auto& [column, offset] : options.offsets) references_.push_back({"--offset", column});
  for (const std::string& column : options.ignore) references_.push_back({"--ignore", column});
  if (!options.time.empty()) references_.push_back({"--time", options.time});
  if (!options.trial.empty()) references_.push_back({"--trial", options.trial});
  if (plant == nullptr) return;
  for (const auto* signals : {&plant->states, &plant->controls}) {
    for (const model::Signal& signal : *signals) signals_[order_.emplace_back(signal.name)] = &signal;
  }
  for (const model::Formula& output : plant->outputs) signals_[order_.emplace_back(output.name)] = nullptr;
}

absl::Status ColumnMatcher::Apply(Table& table) {
  if (first_file_.empty()) first_file_ = table.places.file();
  const ColumnLookup lookup(table);
  const absl::StatusOr<std::vector<Choice>> choices = Choose(table, lookup);
  if (!choices.ok()) return choices.status();
  Resolve(lookup, *choices);
  for (const auto& [reference, unit] : options_.units) {
    const std::optional<size_t> index = *lookup.Find(reference);
    if (index && table.columns[*index].role == Role::kTime) table.columns[*index].unit = unit;
  }

  const bool clean = plant_ != nullptr && IsClean(table, *plant_);
  std::vector<TableColumn> kept;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const std::string source = table.columns[i].in_file.empty() ? table.columns[i].name : table.columns[i].in_file;
    if (std::ranges::count(headings_, source) == 0) headings_.push_back(source);
    auto uses = std::ranges::count(*choices, i, &Choice::index);
    if (table.columns[i].role != Role::kSignal) {
      kept.push_back(std::move(table.columns[i]));
    } else if (uses == 0 && !(IsEmpty(table.columns[i]) && source.starts_with("column"))) {
      summary_.Ignore(source);
    }
    for (const Choice& choice : *choices) {
      if (choice.index != i) continue;
      TableColumn& column =
          --uses == 0 ? kept.emplace_back(std::move(table.columns[i])) : kept.emplace_back(table.columns[i]);
      if (!column.problem.ok()) return column.problem;
      column.name = choice.name;
      if (std::string& first = summary_.Of(column.name).source; first.empty()) first = source;
      if (absl::Status converted = ConvertColumn(table, source, clean, column); !converted.ok()) return converted;
      if (std::ranges::count(order_, column.name) == 0) order_.push_back(column.name);
      any_signal_ |= plant_ == nullptr || signals_.contains(column.name);
    }
  }
  table.columns = std::move(kept);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ColumnMatcher::Choice>> ColumnMatcher::Choose(const Table& table,
                                                                         const ColumnLookup& lookup) {
  std::map<std::string, size_t> found;
  for (const Reference& reference : references_) {
    const absl::StatusOr<std::optional<size_t>> index = lookup.Find(reference.column);
    if (!index.ok()) return index.status();
    if (!*index) continue;
    found[reference.column] = **index;
    answered_.insert(reference.column);
  }
  std::vector<bool> taken;  // Or not to be taken.
  for (const TableColumn& column : table.columns) {
    const bool empty = IsEmpty(column) && !IsEpisodeColumn(column.name);
    taken.push_back(column.role != Role::kSignal || empty);
    if (empty && !column.name.starts_with("column")) {
      summary_.Note(fmt::format("{}: the column '{}' has no values", table.places.file(), column.name));
    }
  }
  for (const std::string& column : options_.ignore) {
    if (found.contains(column)) taken[found[column]] = true;
  }

  std::vector<Choice> choices;
  for (const auto& [name, column] : options_.map) {
    if (found.contains(column) && !taken[found[column]]) choices.push_back({found[column], name});
  }
  for (const Choice& choice : choices) taken[choice.index] = true;
  if (absl::Status chosen = ChooseForPlant(lookup, taken, choices); !chosen.ok()) return chosen;

  std::set<size_t> wanted;
  for (const Reference& reference : wanted_) {
    const bool mapped = std::ranges::count(choices, reference.column, &Choice::name) > 0;
    if (!mapped && found.contains(reference.column)) wanted.insert(found[reference.column]);
  }
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const TableColumn& column = table.columns[i];
    const bool by_default = plant_ ? IsEpisodeColumn(column.name) : options_.keep.empty() && !column.spare;
    if (!taken[i] && (by_default || wanted.contains(i))) choices.push_back({i, OwnName(column.name, choices)});
  }
  return choices;
}

// Strict matches go first, so that a plant with both `k` and `K` gets each from its own column.
absl::Status ColumnMatcher::ChooseForPlant(const ColumnLookup& lookup, std::vector<bool>& taken,
                                           std::vector<Choice>& choices) const {
  for (int level = 0; level < ColumnLookup::kLevels; ++level) {
    for (const auto& [name, signal] : signals_) {
      if (std::ranges::count(choices, name, &Choice::name) > 0) continue;
      std::vector<size_t> found = lookup.At(level, name);
      std::erase_if(found, [&](size_t index) { return taken[index]; });
      if (found.size() > 1) return lookup.Ambiguity(name, found);
      if (found.empty()) continue;
      choices.push_back({found.front(), name});
      taken[found.front()] = true;
    }
  }
  return absl::OkStatus();
}

// The name of a column that is not mapped, which must not be one that another has or that the clean form reserves.
std::string ColumnMatcher::OwnName(const std::string& name, const std::vector<Choice>& choices) {
  const auto is_free = [&](const std::string& candidate) {
    return candidate != "t" && candidate != "trial" && !signals_.contains(candidate) &&
           std::ranges::count(choices, candidate, &Choice::name) == 0;
  };
  std::string own = std::ranges::count(order_, name) > 0 ? name : spellings_.try_emplace(Key(name), name).first->second;
  if (!is_free(own)) own = name;
  while (!is_free(own)) own += "_in_file";
  return own;
}

void ColumnMatcher::Resolve(const ColumnLookup& lookup, std::span<const Choice> choices) {
  for (const Reference& reference : references_) {
    auto choice = std::ranges::find(choices, reference.column, &Choice::name);
    const std::optional<size_t> index = *lookup.Find(reference.column);
    if (choice == choices.end() && index) choice = std::ranges::find(choices, *index, &Choice::index);
    if (choice == choices.end()) continue;
    names_[reference.column] = choice->name;
    if (reference.option != "--map") answered_.insert(reference.column);
  }
}

std::string ColumnMatcher::NameOf(const std::string& reference) const {
  return names_.contains(reference) ? names_.at(reference) : reference;
}

template <class Value>
const Value* ColumnMatcher::OptionFor(const std::map<std::string, Value>& option, const std::string& column) const {
  const auto found = std::ranges::find_if(option, [&](const auto& entry) { return NameOf(entry.first) == column; });
  return found == option.end() ? nullptr : &found->second;
}

absl::Status ColumnMatcher::ConvertColumn(const Table& table, const std::string& source, bool clean,
                                          TableColumn& column) {
  const auto refuse = [&](std::string_view cause) { return BadInput(table.places.At(0, source), cause); };
  const auto is_this = [&](const std::string& reference) { return NameOf(reference) == column.name; };
  const bool for_plant = signals_.contains(column.name);
  const model::Signal* signal = for_plant ? signals_.at(column.name) : nullptr;
  if (for_plant && !column.words.empty()) return refuse(fmt::format("'{}' is not a number", column.words.front()));

  std::string from = for_plant && source == column.name && SplitHeading(source).unit == column.unit ? "" : column.unit;
  std::string to;
  if (const std::string* option = OptionFor(options_.units, column.name)) {
    from = option->substr(0, option->find(':'));
    if (from != *option) to = option->substr(from.size() + 1);
  }
  if (signal != nullptr && !signal->unit.empty()) to = signal->unit;
  const double* scale = OptionFor(options_.scales, column.name);
  const double* offset = OptionFor(options_.offsets, column.name);
  const std::optional<Unit> unit = ParseUnit(from);
  // A scale is the user's own conversion, as from volts to newtons, and so is division by a peak.
  const bool normalized = std::ranges::any_of(options_.emg, is_this) ||
                          std::ranges::any_of(options_.normalize, is_this) ||
                          OptionFor(options_.mvc, column.name) != nullptr;
  const bool calibrated = normalized || (scale != nullptr && !ConversionFactor(from, to));

  if (calibrated) {
    column.unit = normalized ? from : to;
  } else if (from.empty()) {
    column.unit = to;
    if (!to.empty()) assumed_.insert(column.name);
    if (absl::Status likely = CheckForDegrees(table, source, clean, column); !likely.ok()) return likely;
  } else if (!to.empty() || (for_plant && unit && unit->is_number())) {
    const std::optional<double> factor = ConversionFactor(from, to.empty() ? "1" : to);
    if (!factor) {
      return refuse(
          fmt::format("'{}' cannot be converted to {}, the unit of {}; give the column's unit with --unit "
                      "'{}=UNIT', or a factor with --scale",
                      from, to, column.name, column.name));
    }
    Convert(*factor, column.values);
    column.unit = to;
    if (*factor != 1) {
      summary_.Step(column.name,
                    fmt::format("{} to {}", from == kDegreesIfAngle ? "deg" : from, to.empty() ? "1" : to));
    }
  } else if (for_plant && (from == kDegreesIfAngle || (unit && unit->scale != 1))) {
    return refuse(
        fmt::format("the column is in {} but the plant gives {} no unit; say what to convert it to, as in "
                    "--unit '{}=deg:rad'",
                    from, column.name, column.name));
  } else if (signal != nullptr && unit == ParseUnit("V") && signal->min == 0 && signal->max == 1) {
    return refuse(
        fmt::format("the column is in volts but {0} runs from 0 to 1; give --emg {0} if it is raw EMG, "
                    "--normalize {0} if it is an envelope, or --scale {0}=FACTOR",
                    column.name));
  } else {
    column.unit = from;
  }

  if (scale != nullptr || offset != nullptr) {
    for (double& value : column.values) value = (scale ? *scale : 1) * value + (offset ? *offset : 0);
    if (scale != nullptr) summary_.Step(column.name, fmt::format("times {}", *scale));
    if (offset != nullptr) summary_.Step(column.name, fmt::format("plus {}", *offset));
  }
  return absl::OkStatus();
}

absl::Status ColumnMatcher::CheckForDegrees(const Table& table, const std::string& source, bool clean,
                                            const Column& column) const {
  if (!signals_.contains(column.name) || ParseUnit(column.unit) != ParseUnit("rad")) return absl::OkStatus();
  const model::Signal* signal = signals_.at(column.name);
  const double limit = signal == nullptr ? INFINITY : std::max(std::abs(signal->min), std::abs(signal->max));
  const double most = std::max(kLargestLikelyAngle, std::isfinite(limit) || clean ? 3 * limit : 0);
  const auto large = std::ranges::find_if(column.values, [&](double value) { return std::abs(value) > most; });
  if (large == column.values.end()) return absl::OkStatus();
  return BadInput(
      table.places.At(large - column.values.begin(), source),
      fmt::format("{0} has no unit, and looks more like degrees than the radians of {1}; give --unit {1}=deg "
                  "or --unit {1}=rad",
                  *large, column.name));
}

absl::Status ColumnMatcher::Finish() const {
  for (const auto& [name, column] : options_.map) {
    const auto refuse = [&](std::string_view cause) { return BadInput({.key = "--map"}, cause); };
    if (!answered_.contains(column) && std::ranges::count(headings_, name) > 0) {
      return refuse(
          fmt::format("no column is called '{0}'; the new name comes first, as in --map '{0}={1}'", column, name));
    }
    if (name == "t" || name == "trial")
      return refuse(fmt::format("name that column with --{}", name == "t" ? "time" : name));
    if (plant_ != nullptr && !signals_.contains(name)) {
      const std::span plant_names(order_.data(), signals_.size());
      return refuse(
          fmt::format("{} has no state, control or output '{}'{}", plant_->name, name, Suggestion(name, plant_names)));
    }
  }
  const auto may_be_derived = [](const std::string& option) {
    return option == "--cut" || option == "--align" || option == "--average-by";
  };
  for (const auto& [option, column] : references_) {
    if (answered_.contains(column) || (signals_.contains(column) && may_be_derived(option))) continue;
    const std::string suggestion = Suggestion(column, headings_);
    return BadInput({.key = option}, fmt::format("no column is called '{}'{}", column,
                                                 suggestion.empty() ? "; there are " + List(headings_) : suggestion));
  }
  if (any_signal_) return absl::OkStatus();
  if (plant_ == nullptr) return BadInput({.file = first_file_}, "it has no column of values beside its time");
  return BadInput({.file = first_file_},
                  fmt::format("no column has a name that {} uses ({}); there are {}; pair them with --map NAME=COLUMN",
                              plant_->name, List(std::span(order_.data(), signals_.size())), List(headings_)));
}

}  // namespace understudy::recording
