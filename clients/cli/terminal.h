// Output for people. All of it goes through Printable, so that no name or message can control a terminal.
#pragma once

#include <google/protobuf/timestamp.pb.h>

#include <string>
#include <string_view>
#include <vector>

#include "understudy/v1/jobs.pb.h"
#include "understudy/v1/report.pb.h"

namespace understudy::cli {

// With '?' for each byte that is not part of a UTF-8 character.
std::string ValidUtf8(std::string_view text);
// Likewise for control characters other than line ends and tabs.
std::string Printable(std::string_view text);

void Print(std::string_view line);  // On standard output.
void Tell(std::string_view line);   // On standard error.

using Row = std::vector<std::string>;
// Aligns the columns: those in `numeric` to the right.
void PrintRows(std::vector<Row> rows, const std::vector<bool>& numeric = {});
void PrintTable(const v1::Table& table, int most_rows);

std::string LocalTime(const google::protobuf::Timestamp& time);
std::string StateName(v1::Job::State state);

// One line on standard error, if that is a terminal.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  void Show(const v1::Job& job);
  void Clear();

 private:
  bool shown_ = false;
};

}  // namespace understudy::cli
