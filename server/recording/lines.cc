#include "recording/lines.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <array>
#include <cstring>

#include "recording/limits.h"

namespace understudy::recording {

class LineReader::Decoder {
 public:
  Decoder(const char* encoding, UErrorCode& error)
      : from_(ucnv_open(encoding, &error)), to_(ucnv_open("UTF-8", &error)) {}

  std::string Decode(std::string_view bytes) {
    constexpr size_t kMostGrowth = 4;
    std::string text(kMostGrowth * (bytes.size() + pivot_.size()), '\0');
    const char* source = bytes.data();
    char* target = text.data();
    UErrorCode error = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + text.size(), &source, source + bytes.size(),
                   pivot_.data(), &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), /*reset=*/false,
                   /*flush=*/false, &error);
    text.resize(target - text.data());
    return text;
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_ = {};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
};

LineReader::LineReader(InputFile file, std::string encoding) : file_(std::move(file)), encoding_(std::move(encoding)) {}

LineReader::~LineReader() = default;

bool LineReader::Fill() {
  if (ended_) return false;
  absl::StatusOr<std::string> piece = file_.next();
  status_ = piece.status();
  ended_ = !piece.ok() || piece->empty();
  if (ended_) return false;

  if (!std::exchange(started_, true)) {
    UErrorCode error = U_ZERO_ERROR;
    int mark = 0;
    if (const char* marked = ucnv_detectUnicodeSignature(piece->data(), piece->size(), &mark, &error)) {
      encoding_ = marked;
    }
    piece->erase(0, mark);
    if (!encoding_.empty() && encoding_ != "UTF-8") decoder_ = std::make_unique<Decoder>(encoding_.c_str(), error);
    if (U_FAILURE(error)) {
      status_ = BadInput({.key = "--encoding"}, fmt::format("'{}' is not a known encoding", encoding_));
      ended_ = true;
      return false;
    }
  }
  if (decoder_) *piece = decoder_->Decode(*piece);

  buffer_.erase(0, std::exchange(next_, 0));
  for (std::string_view rest = *piece; !rest.empty();) {
    if (std::exchange(after_return_, false) && rest.front() == '\n') rest.remove_prefix(1);
    const size_t end = rest.find('\r');
    buffer_.append(rest.substr(0, end));
    if (end == std::string_view::npos) break;
    buffer_ += '\n';
    after_return_ = true;
    rest.remove_prefix(end + 1);
  }
  return true;
}

std::optional<size_t> LineReader::EndOfLine(size_t offset) {
  while (status_.ok()) {
    const size_t end = buffer_.find('\n', next_ + offset);
    const size_t reach = std::min(end, buffer_.size()) - next_;
    if (reach > offset + kLongestRow) {
      status_ = BadInput({.file = file_.name, .line = offset == 0 ? line_ + 1 : 0},
                         fmt::format("a line is longer than {} bytes; a recording has one line a sample", kLongestRow));
    } else if (end != std::string::npos) {
      return reach;
    } else if (!Fill()) {
      return status_.ok() && reach > offset ? std::optional(reach) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::Next() {
  const std::optional<size_t> length = EndOfLine(0);
  if (!length) return std::nullopt;
  previous_ = next_;
  line_unended_ = next_ + *length == buffer_.size();
  next_ += *length + (line_unended_ ? 0 : 1);
  ++line_;
  return std::string_view(buffer_).substr(previous_, *length);
}

void LineReader::Unread() {
  next_ = previous_;
  --line_;
}

std::vector<std::string> LineReader::Peek(size_t lines, size_t bytes) {
  std::vector<std::string> coming;
  for (size_t offset = 0; coming.size() < lines && offset < bytes;) {
    const std::optional<size_t> end = EndOfLine(offset);
    if (!end) break;
    coming.push_back(buffer_.substr(next_ + offset, *end - offset));
    offset = *end + 1;
  }
  return coming;
}

}  // namespace understudy::recording
