// A text file as UTF-8 lines, whichever line ends it has.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recording/table.h"

namespace understudy::recording {

class LineReader {
 public:
  // A byte-order mark overrides `encoding`, which is UTF-8 when empty.
  LineReader(InputFile file, std::string encoding);
  ~LineReader();

  // The next line without its end, valid until the next call. Nothing at the end of the file or after an error.
  std::optional<std::string_view> Next();
  // Makes Next give the line that it just gave again.
  void Unread();
  // The coming lines, as many as reach either limit, which Next will still give.
  std::vector<std::string> Peek(size_t lines, size_t bytes);

  int line() const { return line_; }                       // The number of the last line given.
  bool line_was_unended() const { return line_unended_; }  // The file stopped in it.
  const absl::Status& status() const { return status_; }
  const InputFile& file() const { return file_; }

 private:
  class Decoder;

  // Adds the next piece to the buffer, with every line end as '\n'. False at the end.
  bool Fill();
  // Where the line that begins `offset` bytes past `next_` ends, likewise relative; nothing if there is no such line.
  std::optional<size_t> EndOfLine(size_t offset);

  InputFile file_;
  std::string encoding_;
  std::unique_ptr<Decoder> decoder_;  // Null for UTF-8.
  std::string buffer_;
  size_t next_ = 0;
  size_t previous_ = 0;
  int line_ = 0;
  bool started_ = false;
  bool ended_ = false;
  bool after_return_ = false;
  bool line_unended_ = false;
  absl::Status status_;
};

}  // namespace understudy::recording
