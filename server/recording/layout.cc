#include "recording/layout.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "recording/cells.h"
#include "recording/limits.h"
#include "recording/names.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

// A later one must give clearly more numbers: "0,5;1,5" holds two whether it is cut at its semicolon or its commas.
constexpr std::string_view kSeparators = "\t;,| ";

struct Row {
  size_t line = 0;                 // The index of its first line.
  std::vector<std::string> cells;  // Without the empty ones at its end; never none.
  size_t numbers = 0;
  size_t words = 0;
  bool comment = false;
};

std::vector<Row> SplitRows(std::span<const std::string> lines, char separator) {
  std::vector<Row> rows;
  CellSplitter splitter(separator);
  for (size_t i = 0; i < lines.size(); ++i) {
    Row row{.line = i, .comment = IsComment(lines[i])};
    if (row.comment) {
      const std::string_view text = Trim(lines[i]);
      CellSplitter own(separator);  // A stray quote in a comment must not swallow the table.
      own.Add(text.substr(std::min(text.size(), text.find_first_not_of("#%/` "))));
      row.cells.assign(own.cells().begin(), own.cells().end());
    } else {
      while (!splitter.Add(lines[i]) && i + 1 < lines.size()) ++i;
      row.cells.assign(splitter.cells().begin(), splitter.cells().end());
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    for (const std::string& text : row.cells) {
      const Cell::Kind kind = ReadCell(text).kind;
      row.words += kind == Cell::Kind::kWord;
      row.numbers += !row.comment && (kind == Cell::Kind::kNumber || kind == Cell::Kind::kMissing);
    }
    if (separator == ' ' && row.words > row.numbers) row.numbers = 0;  // A sentence.
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

size_t CountNumbers(std::span<const Row> rows) {
  size_t numbers = 0;
  for (const Row& row : rows) numbers += row.numbers;
  return numbers;
}

bool NamesClock(const Row& row) {
  return row.words > 0 && std::ranges::any_of(row.cells, [](const std::string& cell) {
           return ReadCell(cell).kind == Cell::Kind::kWord && (TimeRank(cell) > 0 || IsCounterName(cell));
         });
}

// pandas heads unnamed columns "0,1,2", after an empty cell if it writes the index.
bool CountsColumns(const Row& row, const Row& next) {
  const size_t skip = row.cells.front().empty() ? 1 : 0;
  for (size_t i = skip; i < row.cells.size(); ++i) {
    if (row.cells[i] != std::to_string(i - skip)) return false;
  }
  const auto has_fraction = [](const std::string& cell) { return ReadCell(cell).mark != Cell::Mark::kNone; };
  return skip == 1 || (row.cells.size() > 1 && std::ranges::all_of(next.cells, has_fraction));
}

std::string WithoutBrackets(std::string_view cell) {
  const bool bracketed = cell.size() >= 2 && (cell.front() == '(' || cell.front() == '[');
  return std::string(bracketed ? Trim(cell.substr(1, cell.size() - 2)) : cell);
}

bool HoldsUnits(const Row& row, const Row& above) {
  const auto is_unit = [](const std::string& cell) { return ParseUnit(WithoutBrackets(cell)).has_value(); };
  const size_t units = std::ranges::count_if(row.cells, is_unit);
  if (units == 0 || above.cells.size() < row.cells.size()) return false;
  if (std::ranges::any_of(row.cells, [](const std::string& cell) { return TimeRank(cell) > 1; })) return false;
  return NamesClock(above) || (!above.comment && units >= row.words);
}

// The first row of the table's body. Details above a table hold a few numbers too, so this looks for two rows in
// succession with most of the numbers that any row has, and then goes back over rows with empty or spoilt cells.
size_t FindBody(std::span<const Row> rows) {
  const size_t most = std::ranges::max(rows, {}, &Row::numbers).numbers;
  const auto is_data = [&](size_t i) { return rows[i].numbers > 0 && !NamesClock(rows[i]); };
  const auto is_full = [&](size_t i) { return 2 * rows[i].numbers > most && is_data(i); };
  size_t body = 0;
  while (body < rows.size() && !(is_full(body) && (body + 1 == rows.size() || is_data(body + 1)))) ++body;
  if (body == rows.size()) {
    for (body = 0; body < rows.size() && !is_data(body);) ++body;
  }
  // A row of words right below the names is a spoilt row of data, unless it holds their units.
  const auto is_spoilt = [&](size_t i) {
    return i > 0 && !rows[i].comment && !NamesClock(rows[i]) && NamesClock(rows[i - 1]) && !rows[i - 1].comment &&
           rows[i - 1].cells.size() >= most && rows[i - 1].numbers == 0 && !HoldsUnits(rows[i], rows[i - 1]);
  };
  while (body > 0 && body < rows.size() && (is_data(body - 1) || is_spoilt(body - 1))) --body;
  return body + 1 < rows.size() && CountsColumns(rows[body], rows[body + 1]) ? body + 1 : body;
}

// Says why the lines hold no row of numbers.
absl::Status NoTable(std::span<const std::string> lines, char separator, const Place& start) {
  if (std::ranges::all_of(lines, [](const std::string& line) { return Trim(line).empty(); })) {
    return BadInput({.file = start.file}, "the file is empty");
  }
  CellSplitter splitter(separator);
  size_t ended = 0;  // The lines up to the end of the last whole row.
  for (size_t i = 0; i < lines.size(); ++i) {
    if ((ended == i && IsComment(lines[i])) || splitter.Add(lines[i])) ended = i + 1;
  }
  if (ended < lines.size()) {
    return BadInput({.file = start.file, .line = start.line + static_cast<int>(ended)},
                    "a quotation mark in this row is never closed, or text follows the one that closes it");
  }
  return BadInput({.file = start.file}, fmt::format("no row of numbers up to line {}", start.line + lines.size() - 1));
}

}  // namespace

bool IsComment(std::string_view line) {
  line = Trim(line);
  if (line.starts_with('#')) {
    return std::ranges::none_of(std::array{"#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "####"},
                                [&](const char* error) { return line.starts_with(error); });
  }
  return line.starts_with('%') || line.starts_with("//") || line.starts_with("```");
}

absl::StatusOr<Layout> FindLayout(std::span<const std::string> lines, const Place& start) {
  Layout layout;
  std::vector<Row> rows;
  for (const char separator : kSeparators) {
    std::vector<Row> split = SplitRows(lines, separator);
    const bool divides = std::ranges::any_of(rows, [](const Row& row) { return row.cells.size() > 1; });
    if (2 * CountNumbers(split) <= (divides ? 3 : 2) * CountNumbers(rows)) continue;
    rows = std::move(split);
    layout.separator = separator;
  }
  const size_t body = rows.empty() ? 0 : FindBody(rows);
  if (body == rows.size()) return NoTable(lines, layout.separator, start);
  layout.first_data = layout.preamble = rows[body].line;

  // A comment holds the names only if it has as many cells as the data, as NumPy writes it, and no other row does.
  size_t width = rows[body].cells.size();
  std::vector<Row> above(rows.begin(), rows.begin() + body);
  const bool named =
      std::ranges::any_of(above, [&](const Row& row) { return !row.comment && row.cells.size() >= width; });
  std::erase_if(above, [&](const Row& row) { return row.comment && (named || row.cells.size() != width); });
  if (above.size() >= 2 && HoldsUnits(above.back(), above[above.size() - 2])) {
    std::ranges::transform(above.back().cells, std::back_inserter(layout.units), WithoutBrackets);
    above.pop_back();
  }
  if (above.empty()) {
    for (const Row& row : std::span(rows).subspan(body)) width = std::max(width, row.comment ? 0 : row.cells.size());
  } else {
    layout.names = above.back().cells;
    layout.preamble = above.back().line;
    width = layout.names.size();
    if (above.size() >= 2) layout.groups = above[above.size() - 2].cells;
  }

  const Place place{.file = start.file, .line = start.line + static_cast<int>(layout.preamble)};
  if (width > kMostColumns) {
    return BadInput(place, fmt::format("{} columns are more than the limit of {}; a recording has one row a sample",
                                       width, kMostColumns));
  }
  if (!std::ranges::all_of(layout.names, IsUtf8) || !std::ranges::all_of(layout.units, IsUtf8)) {
    return BadInput(place, "the headings are not in UTF-8; name the file's encoding, as in --encoding windows-1252");
  }
  for (std::vector<std::string>* cells : {&layout.names, &layout.units, &layout.groups}) {
    cells->resize(width);
    std::ranges::transform(*cells, cells->begin(), Tidy);
  }
  for (size_t i = 1; i < width; ++i) {
    if (layout.groups[i].empty()) layout.groups[i] = layout.groups[i - 1];
  }
  return layout;
}

}  // namespace understudy::recording
