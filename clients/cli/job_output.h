// Shows and saves the report on a job of any kind that has succeeded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/session.h"
#include "understudy/v1/jobs.pb.h"
#include "understudy/v1/report.pb.h"

namespace understudy::cli {

struct OutputOptions {
  // For a job that has no trajectories, `instead_of_out` answers whoever gives --out.
  void AddTo(Command& command, const std::string& instead_of_out = "");

  std::string recording;
  std::string table;
  std::string plot;
  std::vector<std::string> figures;
  bool all_rows = false;
};

class JobOutput {
 public:
  // Checks the files, so make it before the work.
  explicit JobOutput(const OutputOptions& options);

  // Returns whether the work succeeded. Only JSON needs `result`.
  bool Show(Session& session, const v1::Job& job, const v1::JobResult& result);
  // The same for a stored recording. Unless it is to `describe` it, it prints only JSON.
  void ShowRecording(Session& session, const v1::Recording& recording, bool describe);
  void ShowStudy(Session& session, const std::string& study);

 private:
  // Completes the request, and saves the files.
  void Fetch(Session& session, v1::GetReportRequest request);
  void PrintText(const std::string& heading) const;
  void PrintJson(const v1::Job& job, const v1::JobResult& result) const;

  const OutputOptions& options_;
  std::optional<OutputFile> recording_, table_, plot_;
  std::vector<v1::Table> tables_;
  v1::Verdict verdict_;
};

}  // namespace understudy::cli
