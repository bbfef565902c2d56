#include "recording/cells.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <csv.h>
#include <fast_float/fast_float.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cmath>

#include "recording/limits.h"
#include "recording/names.h"
#include "recording/units.h"

namespace understudy::recording {
namespace {

constexpr size_t kLongestNumber = 400;
constexpr int64_t kDay = 24 * 3600;

// Reads a number from the front of `text` and removes it.
std::optional<double> TakeNumber(std::string_view& text, char mark = '.') {
  const size_t plus = text.starts_with('+') && !text.starts_with("+-") ? 1 : 0;
  double value = 0;
  const auto [end, error] =
      fast_float::from_chars_advanced(text.data() + plus, text.data() + text.size(), value,
                                      fast_float::parse_options(fast_float::chars_format::general, mark));
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

std::optional<double> WholeNumber(std::string_view text, char mark) {
  const std::optional<double> value = TakeNumber(text, mark);
  return value && text.empty() && std::isfinite(*value) ? value : std::nullopt;
}

bool MayBeThousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4;
}

// Spells digits and signs in ASCII, and closes the no-break spaces between thousands.
std::string PlainDigits(std::string_view text) {
  const std::string closed = absl::StrReplaceAll(std::string(text), {{"\u00a0", ""}, {"\u202f", ""}, {"\u2212", "-"}});
  UErrorCode error = U_ZERO_ERROR;
  std::string plain;
  icu::Normalizer2::getNFKCInstance(error)->normalize(icu::UnicodeString::fromUTF8(closed), error).toUTF8String(plain);
  return plain;
}

// "1,234.5" or "1.234,5", whose two marks leave no doubt.
std::optional<Cell> ReadGrouped(std::string_view text) {
  const size_t decimal = text.find_last_of(".,");
  if (decimal == std::string::npos || decimal < 5) return std::nullopt;
  const char mark = text[decimal];
  const char group = mark == '.' ? ',' : '.';
  std::string digits(text);
  for (size_t at = decimal; at > 4 && digits[at - 4] == group; at -= 4) digits.erase(at - 4, 1);
  const std::optional<double> value = WholeNumber(digits, mark);
  if (!value) return std::nullopt;
  return Cell{Cell::Kind::kNumber, mark == '.' ? Cell::Mark::kPoint : Cell::Mark::kComma, *value};
}

std::optional<Cell> ReadNumber(std::string_view text) {
  using enum Cell::Mark;
  if (const auto value = WholeNumber(text, '.')) {
    return Cell{Cell::Kind::kNumber, std::ranges::find(text, '.') == text.end() ? kNone : kPoint, *value};
  }
  if (text.starts_with(',') || text.ends_with(',')) return std::nullopt;
  if (const auto value = WholeNumber(text, ',')) {
    return Cell{Cell::Kind::kNumber, MayBeThousands(text) ? kCommaOrThousands : kComma, *value};
  }
  return text.size() > kLongestNumber ? std::nullopt : ReadGrouped(text);
}

}  // namespace

CellSplitter::CellSplitter(char separator) : separator_(separator), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
}

CellSplitter::~CellSplitter() { csv_free(parser_.get()); }

bool CellSplitter::Add(std::string_view line) {
  cells_.clear();
  if (open_ || line.find('"') != std::string::npos) {
    if (!AddQuoted(line)) return false;
  } else {
    // Nearly every line has no quote, and cutting those in place is several times as fast as libcsv's copying.
    for (size_t end = 0; end != std::string::npos; line.remove_prefix(end + 1)) {
      end = separator_ == ' ' ? line.find_first_of(" \t") : line.find(separator_);
      cells_.push_back(Trim(line.substr(0, end)));
    }
  }
  if (separator_ == ' ') std::erase(cells_, "");
  return true;
}

bool CellSplitter::AddQuoted(std::string_view line) {
  if (!std::exchange(open_, true)) unquoted_.clear();
  const auto on_cell = [](void* text, size_t size, void* self) {
    static_cast<CellSplitter*>(self)->unquoted_.emplace_back(std::string_view(static_cast<char*>(text), size));
  };
  const auto on_row = [](int /*end*/, void* self) { static_cast<CellSplitter*>(self)->open_ = false; };
  csv_parse(parser_.get(), line.data(), line.size(), on_cell, on_row, this);
  csv_parse(parser_.get(), "\n", 1, on_cell, on_row, this);
  if (open_) return false;
  for (const std::string& cell : unquoted_) cells_.push_back(Trim(cell));
  return true;
}

Cell ReadCell(std::string_view text) {
  if (text.empty()) return {};
  if (const std::optional<Cell> number = ReadNumber(text)) return *number;
  if (text.size() > kLongestNumber) return {Cell::Kind::kWord};
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    return ReadNumber(PlainDigits(text)).value_or(Cell{Cell::Kind::kWord});
  }
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  if (lower == "true" || lower == "false") return {.kind = Cell::Kind::kNumber, .value = lower == "true" ? 1.0 : 0.0};
  for (const std::string_view missing : {"nan", "-nan", "na", "n/a", "#n/a", "<na>", "null"}) {
    if (lower == missing) return {Cell::Kind::kMissing};
  }
  return {Cell::Kind::kWord};
}

bool ResemblesNumber(std::string_view word) {
  if (word.starts_with('(') && word.ends_with(')')) word = word.substr(1, word.size() - 2);
  if (!TakeNumber(word)) return false;
  const size_t end = word.find_first_not_of("0123456789.,' ");
  return end == std::string::npos || word.substr(end) == "-" || ParseUnit(word.substr(end));
}

std::optional<double> InstantReader::Seconds(std::string_view text) {
  if (text.size() > 10 && text[4] == '-') {
    std::string stamp(text);
    stamp[10] = 'T';
    absl::Time time;
    if (!absl::ParseTime("%Y-%m-%dT%H:%M:%E*S", stamp, &time, nullptr) &&
        !absl::ParseTime(absl::RFC3339_full, stamp, &time, nullptr)) {
      return std::nullopt;
    }
    if (!midnight_) midnight_ = absl::ToUnixSeconds(time) / kDay * kDay;
    return absl::ToDoubleSeconds(time - absl::FromUnixSeconds(*midnight_));
  }
  std::optional<double> number = TakeNumber(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  if (text == " sec" || text == " s") return number;
  double days = 0;
  if (text.starts_with(" days ")) {
    text.remove_prefix(6);
    days = *std::exchange(number, TakeNumber(text));
  }
  if (!number || std::signbit(*number) || !text.starts_with(':')) return std::nullopt;
  double seconds = *number;
  while (text.starts_with(':')) {
    text.remove_prefix(1);
    if (number = TakeNumber(text); !number) return std::nullopt;
    seconds = 60 * seconds + *number;
  }
  return text.empty() && std::isfinite(seconds) ? std::optional(days * kDay + seconds) : std::nullopt;
}

bool IsUtf8(std::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<int>(bytes.size()), &error);
  return error != U_INVALID_CHAR_FOUND;
}

std::string Tidy(std::string_view bytes) {
  // The apostrophe that keeps a spreadsheet from running text as a formula, which our own files have too.
  if (bytes.starts_with('\'') && bytes.find_first_of("=+-@") == 1) bytes.remove_prefix(1);
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(bytes.substr(0, kLongestName));
  for (int i = 0; i < text.length(); ++i) {
    if (u_isISOControl(text[i]) || u_isUWhiteSpace(text[i])) text.setCharAt(i, u' ');
  }
  std::string tidy;
  return text.trim().toUTF8String(tidy);
}

}  // namespace understudy::recording
