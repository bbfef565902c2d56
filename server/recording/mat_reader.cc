#include "recording/mat_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "recording/limits.h"
#include "recording/mat_variables.h"
#include "recording/names.h"

namespace understudy::recording {
namespace {

using Lengths = std::vector<size_t>;  // Of each segment.

// A time variable and the variables that belong with it. In "run.time_id" the affixes are "run." and "_id".
struct Group {
  MatVariable* clock = nullptr;
  std::string prefix;
  std::string suffix;
  Lengths lengths;
  std::vector<MatVariable*> members;

  bool Covers(std::string_view name) const {
    return name.size() > prefix.size() + suffix.size() && name.starts_with(prefix) && name.ends_with(suffix);
  }
  std::string Stripped(const std::string& name) const {
    return Covers(name) ? name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()) : name;
  }
};

std::string LastPart(const std::string& name) { return name.substr(name.rfind('.') + 1); }

// The lengths with samples down the rows, or across them; none if the segments would differ in their channels.
Lengths LengthsOf(const MatVariable& variable, bool across) {
  Lengths lengths;
  const auto channels = [&](const MatMatrix& matrix) { return across ? matrix.rows : matrix.columns; };
  for (const MatMatrix& segment : variable.segments) {
    const bool vector = segment.rows == 1 || segment.columns == 1;
    if (!vector && channels(segment) != channels(variable.segments.front())) return {};
    if (vector != (variable.segments.front().rows == 1 || variable.segments.front().columns == 1)) return {};
    lengths.push_back(vector ? segment.values.size() : segment.values.size() / channels(segment));
  }
  return lengths;
}

Lengths LongerLengths(const MatVariable& variable) {
  const bool across = variable.segments.front().columns > variable.segments.front().rows;
  const Lengths lengths = LengthsOf(variable, across);
  return lengths.empty() ? LengthsOf(variable, !across) : lengths;
}

std::optional<Group> AsClock(MatVariable& variable) {
  const std::string part = LastPart(variable.name);
  const std::string lower = absl::AsciiStrToLower(part);
  size_t word = 0;
  if (TimeRank(part) > 0) {
    word = part.size();
  } else if (lower.starts_with("time")) {
    word = 4;
  } else if (lower.size() > 1 && lower[0] == 't' && (lower[1] == '_' || absl::ascii_isdigit(lower[1]))) {
    word = 1;
  }
  const MatMatrix& first = variable.segments.front();
  if (word == 0 || std::min(first.rows, first.columns) != 1 || first.values.size() < 2) return std::nullopt;
  if (word < part.size() && !std::ranges::is_sorted(first.values)) return std::nullopt;
  return Group{.clock = &variable,
               .prefix = variable.name.substr(0, variable.name.size() - part.size()),
               .suffix = part.substr(word),
               .lengths = LongerLengths(variable)};
}

// Puts a variable with the clock of its length whose affixes it shares most, or with others of its length.
void Assign(MatVariable& variable, std::vector<Group>& groups) {
  Group* best = nullptr;
  const auto fit = [&](const Group& group) {
    const int affixes = static_cast<int>(group.prefix.size() + group.suffix.size());
    return std::pair(group.Covers(variable.name) ? affixes : -1,
                     group.clock ? TimeRank(LastPart(group.clock->name)) : -1);
  };
  for (Group& group : groups) {
    const bool matches = group.clock == nullptr ? group.lengths == LongerLengths(variable)
                                                : group.lengths == LengthsOf(variable, false) ||
                                                      group.lengths == LengthsOf(variable, true);
    if (matches && (best == nullptr || fit(group) > fit(*best))) best = &group;
  }
  if (best == nullptr) best = &groups.emplace_back(Group{.lengths = LongerLengths(variable)});
  best->members.push_back(&variable);
}

// Whether the groups are stretches of one experiment, as Time_id, Y_id and Time_test, Y_test are when their times do
// not overlap. Where they do overlap, the groups are different signals, to be joined.
bool AreStretches(std::span<const Group> groups) {
  const auto names = [](const Group& group) {
    std::vector<std::string> stripped;
    for (const MatVariable* member : group.members) stripped.push_back(group.Stripped(member->name));
    std::ranges::sort(stripped);
    return stripped;
  };
  std::vector<std::pair<double, double>> spans;
  for (const Group& group : groups) {
    if (group.clock == nullptr) continue;
    if (names(group) != names(groups.front())) return false;
    spans.emplace_back(group.clock->segments.front().values.front(), group.clock->segments.back().values.back());
    if (std::isnan(spans.back().first)) return false;
  }
  std::ranges::sort(spans, {}, &std::pair<double, double>::first);
  const auto overlap = [](const auto& a, const auto& b) { return a.second > b.first; };
  return spans.size() > 1 && std::ranges::adjacent_find(spans, overlap) == spans.end();
}

// Moves a variable's channels into the table.
void AddColumns(MatVariable& variable, const std::string& name, const Lengths& lengths, Table& table) {
  const bool across = LengthsOf(variable, false) != lengths;
  const size_t channels = variable.segments.front().values.size() / lengths.front();
  for (size_t channel = 0; channel < channels; ++channel) {
    const std::string number = channels == 1 ? "" : fmt::format("_{}", channel + 1);
    TableColumn& column = table.columns.emplace_back();
    column.name = name + number;
    column.in_file = variable.name + number;
    column.unit = SplitHeading(LastPart(name)).unit;
    column.other_names = {LastPart(name) + number, variable.name + number};
    column.values.reserve(table.rows);
    for (size_t i = 0; i < lengths.size(); ++i) {
      const std::vector<double>& values = variable.segments[i].values;
      for (size_t k = 0; k < lengths[i]; ++k) {
        column.values.push_back(values[across ? k * channels + channel : channel * lengths[i] + k]);
      }
    }
  }
  variable.segments.clear();
}

// The rate that a number such as "fs" or "dt" states, or zero.
double StatedRate(const MatVariable& variable) {
  const std::string key = Key(LastPart(variable.name));
  const double value = variable.segments.front().values.front();
  const auto differs = [&](const MatMatrix& segment) { return segment.values.front() != value; };
  if (!(value > 0) || !std::isfinite(value) || std::ranges::any_of(variable.segments, differs)) return 0;
  if (key == "fs" || key == "samplerate" || key == "samplingrate" || key == "srate") return value;
  return key == "dt" ? 1 / value : 0;
}

}  // namespace

absl::StatusOr<std::vector<Table>> ReadMat(InputFile file, Summary& summary) {
  const std::string name = file.name;
  absl::StatusOr<std::vector<MatVariable>> variables = ReadMatVariables(std::move(file), summary);
  if (!variables.ok()) return variables.status();

  std::vector<Group> groups;
  std::vector<MatVariable*> signals;
  std::vector<double> rates;
  for (MatVariable& variable : *variables) {
    const Lengths lengths = LongerLengths(variable);
    if (lengths.empty() || std::ranges::max(lengths) == 1) {
      if (StatedRate(variable) > 0) rates.push_back(StatedRate(variable));
      summary.Ignore(variable.name);
    } else if (std::optional<Group> group = AsClock(variable)) {
      groups.push_back(*std::move(group));
    } else if (variable.segments.front().values.size() / lengths.front() > kMostColumns) {
      summary.Ignore(variable.name);
    } else {
      signals.push_back(&variable);
    }
  }
  for (MatVariable* variable : signals) Assign(*variable, groups);
  for (const Group& group : groups) {
    if (group.members.empty()) summary.Ignore(group.clock->name);
  }
  std::erase_if(groups, [](const Group& group) { return group.members.empty(); });
  if (groups.empty()) {
    return BadInput({.file = name}, "no vector or matrix of real numbers; save a table or timetable with writetable");
  }

  // Beside signals with a clock, or much longer ones, a vector is more likely a list of parameters.
  const bool stretches = AreStretches(groups);
  const size_t longest = std::ranges::max(groups, {}, [](const Group& group) { return group.lengths[0]; }).lengths[0];
  const bool one_rate = !rates.empty() && std::ranges::max(rates) < std::ranges::min(rates) * (1 + 1e-9);
  std::vector<Table> tables;
  for (const Group& group : groups) {
    Table& table =
        tables.emplace_back(Table{.places = RowPlaces(name), .format = "MAT", .rate = one_rate ? rates[0] : 0});
    for (const size_t length : group.lengths) {
      table.trials.push_back({table.rows, table.rows + length});
      table.rows += length;
    }
    if (group.clock != nullptr) {
      AddColumns(*group.clock, group.clock->name, group.lengths, table);
      table.columns.front().role = Role::kTime;
    }
    for (MatVariable* member : group.members) {
      const std::string shared = stretches ? group.Stripped(member->name) : member->name;
      if (shared != member->name) {
        summary.Note(fmt::format("{}: {}, with {} trials, goes by the name {}", name, member->name, table.trials.size(),
                                 shared));
      }
      AddColumns(*member, shared, group.lengths, table);
    }
    const bool spare = group.clock == nullptr && (groups.front().clock != nullptr || group.lengths[0] < longest);
    for (TableColumn& column : table.columns) column.spare = spare;
    if (spare) table.rate = 0;
  }
  return tables;
}

}  // namespace understudy::recording
