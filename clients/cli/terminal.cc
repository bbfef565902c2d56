#include "cli/terminal.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace understudy::cli {
namespace {

constexpr int kBarWidth = 24;

size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

void PutLine(std::string_view line, std::FILE* file) { std::fputs((Printable(line) + '\n').c_str(), file); }

std::string Rounded(double number, int digits) {
  if (std::isnan(number)) return "-";
  if (number == std::round(number) && std::abs(number) < 1e15) return fmt::format("{:.0f}", number + 0.0);
  if (std::abs(number) >= std::pow(10, digits - 1) && std::abs(number) < 1e6) return fmt::format("{:.0f}", number);
  return fmt::format("{:#.{}g}", number, digits);
}

}  // namespace

std::string ValidUtf8(std::string_view text) {
  std::string buffer(text.size(), '\0');
  const char* valid =
      google::protobuf::internal::UTF8CoerceToStructurallyValid({text.data(), text.size()}, buffer.data(), '?');
  return {valid, text.size()};
}

std::string Printable(std::string_view text) {
  std::string result = ValidUtf8(text);
  for (size_t i = 0; i < result.size(); ++i) {
    if (absl::ascii_iscntrl(result[i]) && result[i] != '\n' && result[i] != '\t') result[i] = '?';
    if (result[i] == '\xc2' && (result[i + 1] & 0xe0) == 0x80) result.replace(i, 2, "?");  // U+0080 to U+009F.
  }
  return result;
}

void Print(std::string_view line) { PutLine(line, stdout); }

void Tell(std::string_view line) {
  std::fflush(stdout);  // Keeps the order when both go to one file.
  PutLine(line, stderr);
}

void PrintRows(std::vector<Row> rows, const std::vector<bool>& numeric) {
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      std::ranges::replace_if(row[i], absl::ascii_isspace, ' ');
      widths[i] = std::max(widths[i], Width(row[i]));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line += (i < numeric.size() && numeric[i] ? padding + row[i] : row[i] + padding) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&line);
    Print(line);
  }
}

void PrintTable(const v1::Table& table, int most_rows) {
  std::vector<Row> rows(1);
  std::vector<bool> numeric(table.headings_size());
  for (const v1::Table::Heading& heading : table.headings()) {
    rows[0].push_back(heading.unit().empty() ? heading.name() : fmt::format("{} ({})", heading.name(), heading.unit()));
  }
  for (int number = 0; number < std::min(table.rows_size(), most_rows); ++number) {
    Row& row = rows.emplace_back();
    for (const v1::Table::Cell& cell : table.rows(number).cells()) {
      const int column = static_cast<int>(row.size());
      if (cell.has_number()) numeric[column] = true;
      row.push_back(cell.has_number() ? Rounded(cell.number(), table.headings(column).digits()) : cell.text());
    }
  }
  Print(table.title() + ":");
  PrintRows(std::move(rows), numeric);
  if (table.rows_size() > most_rows)
    Print(fmt::format("... and {} more rows, which --all shows.", table.rows_size() - most_rows));
}

std::string LocalTime(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(time.seconds()), absl::LocalTimeZone());
}

std::string StateName(v1::Job::State state) { return absl::AsciiStrToLower(v1::Job::State_Name(state)); }

void ProgressBar::Show(const v1::Job& job) {
  if (job.done()) return Clear();
  if (isatty(STDERR_FILENO) == 0) return;
  const double fraction = std::clamp(job.progress().fraction(), 0.0, 1.0);
  std::string stage = job.progress().stage();
  if (const auto& losses = job.progress().losses().values(); !losses.empty()) {
    stage += fmt::format(", validation loss {:.3g}", *losses.rbegin());
  }
  const std::string line = fmt::format(
      "\rjob {} [{:<{}}] {:3.0f}% {}\033[K", job.id(), std::string(static_cast<size_t>(fraction * kBarWidth), '#'),
      kBarWidth, std::floor(100 * fraction), stage.empty() ? StateName(job.state()) : Printable(stage));
  std::fputs(line.c_str(), stderr);
  shown_ = true;
}

void ProgressBar::Clear() {
  if (shown_) std::fputs("\r\033[K", stderr);
  shown_ = false;
}

}  // namespace understudy::cli
