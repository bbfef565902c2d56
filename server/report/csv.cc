#include "report/csv.h"

#include <absl/strings/str_replace.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace understudy::report {
namespace {

constexpr size_t kLongestCell = 25;  // ",-1.2345678901234567e-308"

char* WriteNumber(char* out, double value) {
  return std::isnan(value) ? out : fmt::format_to(out, FMT_COMPILE("{}"), value);
}

std::string CellText(double value) {
  std::array<char, kLongestCell> digits;
  return {digits.data(), WriteNumber(digits.data(), value)};
}

// A spreadsheet that is set to another separator than the comma begins a cell within our quotes too, and may skip
// blanks and quotes there. Some take the full-width signs for ours.
std::string Defused(std::string_view text) {
  static constexpr std::array<std::string_view, 8> kSigns = {"=",      "+",      "-",      "@",
                                                             "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  std::string defused;
  for (bool begins_cell = true; !text.empty(); text.remove_prefix(1)) {
    const auto is_next = [&](std::string_view sign) { return text.starts_with(sign); };
    if (begins_cell && std::ranges::any_of(kSigns, is_next)) defused += '\'';
    const char next = text.front();
    defused += next;
    if (next != ' ' && next != '"') begins_cell = next == ';' || next == '\t' || next == '\r' || next == '\n';
  }
  return defused;
}

std::string CellText(std::string text) {
  text = Defused(text);
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::vector<std::string> ColumnsOf(const Layout& layout) {
  std::vector<std::string> columns;
  for (const std::vector<Signal>* signals : {&layout.states, &layout.controls, &layout.outputs}) {
    for (const Signal& signal : *signals) columns.push_back(signal.name);
  }
  return columns;
}

}  // namespace

std::string RenderCsv(const Table& table) {
  std::string text;
  const auto write_row = [&](const auto& row, const auto& cell_text) {
    for (size_t i = 0; i < row.size(); ++i) text += (i == 0 ? "" : ",") + cell_text(row[i]);
    text += '\n';
  };
  write_row(table.headings, [](const Heading& heading) { return CellText(WithUnit(heading.name, heading.unit)); });
  for (const std::vector<Cell>& row : table.rows) {
    write_row(row,
              [](const Cell& cell) { return std::visit([](const auto& value) { return CellText(value); }, cell); });
  }
  return text;
}

RecordingCsv::RecordingCsv(const std::vector<std::string>& columns) : words_(columns.size()), text_("trial,t") {
  for (const std::string& column : columns) text_ += ',' + CellText(column);
  text_ += '\n';
}

void RecordingCsv::SetWords(size_t column, std::vector<std::string> words) {
  for (std::string& word : words) word = CellText(std::move(word));
  words_.at(column) = std::move(words);
}

void RecordingCsv::AddRow(int trial, double time, std::span<const double> values) {
  std::array<char, kLongestCell> cell = {','};
  const auto add_number = [&](double value) {
    text_.append(cell.data(), WriteNumber(cell.data() + 1, value) - cell.data());
  };
  text_ += std::to_string(trial);
  add_number(time);
  for (size_t i = 0; i < values.size(); ++i) {
    if (words_[i].empty() || std::isnan(values[i])) {
      add_number(values[i]);
    } else {
      text_.append(",").append(words_[i].at(static_cast<size_t>(values[i])));
    }
  }
  text_ += '\n';
}

RecordingCsv::RecordingCsv(const Layout& layout) : RecordingCsv(ColumnsOf(layout)) { SetTimes(layout); }

void RecordingCsv::SetTimes(const Layout& layout) {
  times_.clear();
  for (const double time : layout.Times()) times_.push_back(',' + CellText(time));
}

void RecordingCsv::Add(const Trajectory& trajectory) {
  const std::string trial = std::to_string(trials_++);
  const auto& [states, controls, outputs] = trajectory;
  std::vector<char> cells(kLongestCell * (states.cols() + controls.cols() + outputs.cols()));
  for (int row = 0; row < times_.size(); ++row) {
    char* out = cells.data();
    for (const Matrix* matrix : {&states, &controls, &outputs}) {
      for (int column = 0; column < matrix->cols(); ++column) {
        *out++ = ',';
        if (row < matrix->rows()) out = WriteNumber(out, (*matrix)(row, column));
      }
    }
    text_.append(trial).append(times_[row]).append(cells.data(), out - cells.data()).push_back('\n');
  }
}

}  // namespace understudy::report
