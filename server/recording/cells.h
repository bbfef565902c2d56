// The cells of a line of delimited text, and what each one holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace understudy::recording {

class CellSplitter {
 public:
  // A space stands for any run of spaces and tabs.
  explicit CellSplitter(char separator);
  ~CellSplitter();

  // Takes a line, and says whether that ends a row: it does not while a quoted cell is open.
  bool Add(std::string_view line);
  // The row's cells, unquoted and trimmed. Valid as long as the line is, and until the next Add.
  std::span<const std::string_view> cells() const { return cells_; }

 private:
  bool AddQuoted(std::string_view line);

  char separator_;
  std::unique_ptr<csv_parser> parser_;
  bool open_ = false;
  std::vector<std::string> unquoted_;
  std::vector<std::string_view> cells_;
};

struct Cell {
  enum class Kind : uint8_t { kEmpty, kMissing, kNumber, kWord };  // kMissing is "NaN", "n/a" and the like.
  enum class Mark : uint8_t { kNone, kPoint, kComma, kCommaOrThousands };

  Kind kind = Kind::kEmpty;
  Mark mark = Mark::kNone;  // A number's decimal mark. In "1,234" it may not be one.
  double value = 0;         // Finite: infinity is a word.
};

Cell ReadCell(std::string_view text);

// Whether a word was probably meant as a number: "1,234,567", "(0.5)", "12 deg", "inf".
bool ResemblesNumber(std::string_view word);

// Reads the instants that are not plain numbers: ISO dates with a time, "12:30:01.5", and the durations of pandas and
// MATLAB, "0 days 00:00:01.5" and "1.5 sec". Dates count from the midnight before the first one.
class InstantReader {
 public:
  std::optional<double> Seconds(std::string_view text);

 private:
  std::optional<int64_t> midnight_;  // Unix seconds.
};

bool IsUtf8(std::string_view bytes);

// Text that is safe to keep and show: valid UTF-8 with no control character, cut to kLongestName bytes.
std::string Tidy(std::string_view bytes);

}  // namespace understudy::recording
