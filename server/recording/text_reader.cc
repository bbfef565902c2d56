#include "recording/text_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "recording/cells.h"
#include "recording/column_builder.h"
#include "recording/lab_formats.h"
#include "recording/layout.h"
#include "recording/limits.h"
#include "recording/lines.h"
#include "recording/names.h"

namespace understudy::recording {
namespace {

// How much of a file is searched for the start of its table.
constexpr size_t kHeadLines = 600;
constexpr size_t kHeadBytes = 1 << 20;

std::string_view NameOf(char separator) {
  switch (separator) {
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '\t':
      return "tabs";
    case '|':
      return "bars";
    default:
      return "spaces";
  }
}

bool IsUnnamed(const std::string& heading) { return heading.empty() || heading.starts_with("Unnamed: "); }

// Gives each column a name of its own: "column3" for none, and "group:X" or "X #2" for a repeated one.
std::vector<TableColumn> NameColumns(const Layout& layout) {
  std::map<std::string, int> uses;
  std::map<std::string, int> grouped_uses;
  const auto grouped = [&](size_t i) { return layout.groups[i] + ":" + layout.names[i]; };
  for (size_t i = 0; i < layout.names.size(); ++i) {
    ++uses[layout.names[i]];
    ++grouped_uses[grouped(i)];
  }
  std::map<std::string, int> seen;
  std::vector<TableColumn> columns(layout.names.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    TableColumn& column = columns[i];
    const std::string& name = layout.names[i];
    const bool has_group = !layout.groups[i].empty();
    column.name = name;
    column.unit = layout.units[i].empty() || layout.units[i] == "-" ? SplitHeading(name).unit : layout.units[i];
    if (IsUnnamed(name)) {
      column.name = fmt::format("column{}", i + 1);
    } else if (uses[name] > 1) {
      column.name = has_group && grouped_uses[grouped(i)] == 1 ? grouped(i) : fmt::format("{} #{}", name, ++seen[name]);
      column.other_names = {name};
    } else if (has_group) {
      column.other_names = {grouped(i)};
    }
  }
  return columns;
}

// pandas writes its index as a first column with no name.
bool HasIndex(const Layout& layout) {
  return layout.names.size() > 1 && !layout.names.back().empty() && IsUnnamed(layout.names.front());
}

// An index of dates or durations is the clock, unless a column is one more plainly. One of row numbers or labels is of
// no use.
void MarkIndex(TableColumn& index) {
  if (index.unit == "s") {
    index.name = "time stamp";
  } else {
    index.spare = !index.problem.ok() ||
                  std::ranges::all_of(index.values, [](double value) { return value == std::floor(value); });
  }
}

// Reads rows to the end of the file or the next Vicon title.
absl::Status ReadBody(LineReader& lines, char separator, std::span<ColumnBuilder> builders, Table& table) {
  CellSplitter splitter(separator);
  const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
  while (std::optional<std::string_view> line = lines.Next()) {
    if (IsComment(*line)) continue;
    if (IsViconTitle(*line) && builders.size() > 2) {
      lines.Unread();
      break;
    }
    const int number = lines.line();
    const auto refuse = [&](std::string_view cause) { return BadInput({table.places.file(), number}, cause); };
    for (size_t bytes = 0; !splitter.Add(*line); bytes += line->size() + 1) {
      line = lines.Next();
      if (!lines.status().ok()) return lines.status();
      if (!line || bytes > kLongestRow) return refuse("a quotation mark in this row is never closed");
    }
    const std::span<const std::string_view> cells = splitter.cells();
    if (std::ranges::none_of(cells, is_filled)) continue;
    if (cells.size() > builders.size() && std::ranges::any_of(cells.subspan(builders.size()), is_filled)) {
      return refuse(fmt::format("this row has {} cells between its {}, but the headings name {}", cells.size(),
                                NameOf(separator), builders.size()));
    }
    // Between spaces an empty cell leaves no trace, so there is no telling which one is missing.
    if (cells.size() < builders.size() && (separator == ' ' || lines.line_was_unended())) {
      return refuse(fmt::format("this row has only {} of the {} cells{}", cells.size(), builders.size(),
                                lines.line_was_unended() ? "; the file seems to have been cut short" : ""));
    }
    if ((table.rows + 1) * builders.size() > kMostValues) {
      return refuse(fmt::format("the file holds more than the limit of {} values", kMostValues));
    }
    table.places.Add(table.rows, number);
    for (size_t i = 0; i < std::min(cells.size(), builders.size()); ++i) builders[i].Add(table.rows, cells[i]);
    ++table.rows;
  }
  return lines.status();
}

// "1,234" alone could be a thousand. Semicolons, or any number such as "0,5", show that it is not.
bool HasDecimalComma(std::span<const ColumnBuilder> builders, char separator) {
  size_t points = 0;
  size_t commas = 0;
  bool sure = separator == ';';
  for (const ColumnBuilder& builder : builders) {
    points += builder.points().count;
    commas += builder.commas().count;
    sure |= builder.has_sure_comma();
  }
  return sure && commas > points;
}

absl::StatusOr<Table> ReadTable(LineReader& lines, std::vector<std::string> head, const ImportOptions& options,
                                Summary& summary) {
  const std::string& file = lines.file().name;
  const auto title = std::ranges::find_if(head, IsViconTitle);
  if (title != head.end()) head.erase(std::find_if(title + 1, head.end(), IsViconTitle), head.end());
  const absl::StatusOr<Layout> layout = FindLayout(head, {.file = file, .line = lines.line() + 1});
  if (!layout.ok()) return layout.status();
  for (size_t i = 0; i < layout->first_data; ++i) lines.Next();

  // No row is shorter than two bytes a cell, and most are about as long as the first ones.
  size_t head_bytes = 0;
  for (const std::string& line : std::span(head).subspan(layout->first_data)) head_bytes += line.size() + 1;
  const size_t expected_rows = std::min(2 * lines.file().size * (head.size() - layout->first_data) / head_bytes,
                                        std::min(lines.file().size / 2, kMostValues) / layout->names.size());
  std::vector<TableColumn> columns = NameColumns(*layout);
  std::vector<ColumnBuilder> builders;
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_clock =
        (i == 0 && HasIndex(*layout)) || TimeRank(layout->names[i]) > 0 || Key(columns[i].name) == Key(options.time);
    builders.emplace_back(std::move(columns[i]), is_clock, expected_rows);
  }

  Table table{.places = RowPlaces(file), .format = fmt::format("text with {}", NameOf(layout->separator))};
  if (absl::Status read = ReadBody(lines, layout->separator, builders, table); !read.ok()) return read;
  const bool decimal_comma = HasDecimalComma(builders, layout->separator);
  if (decimal_comma) table.format += " and decimal commas";
  for (ColumnBuilder& builder : builders)
    table.columns.push_back(std::move(builder).Finish(table.places, decimal_comma));
  if (HasIndex(*layout)) MarkIndex(table.columns.front());
  const absl::Status applied = ApplyPreamble(std::span(head).first(layout->preamble), table, summary);
  if (!applied.ok()) return applied;
  return table;
}

}  // namespace

absl::StatusOr<std::vector<Table>> ReadText(InputFile file, const ImportOptions& options, Summary& summary) {
  LineReader lines(std::move(file), options.encoding);
  std::vector<Table> tables;
  while (true) {
    std::vector<std::string> head = lines.Peek(kHeadLines, kHeadBytes);
    if (!lines.status().ok()) return lines.status();
    if (head.empty() && !tables.empty()) return tables;
    if (!head.empty() && std::ranges::count_if(head.front(), [](unsigned char c) { return c < '\t'; }) > 1) {
      return BadInput({.file = lines.file().name},
                      "this is neither text nor a MAT file; export it as CSV or, if it is text, give its --encoding");
    }
    absl::StatusOr<Table> table = ReadTable(lines, std::move(head), options, summary);
    if (!table.ok()) return table.status();
    tables.push_back(*std::move(table));
  }
}

}  // namespace understudy::recording
