// Turns a job's result, piece by piece, into the pieces of its report.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>

#include "report/report.h"
#include "understudy/v1/jobs.pb.h"
#include "understudy/v1/report.pb.h"

namespace understudy::wire {

// Gives each piece of a stored recording to its second argument.
using RecordingReader = std::function<absl::Status(int64_t id, const std::function<void(const v1::RecordingPiece&)>&)>;

// Reports on one kind of result. A new kind adds one of these, and a line to MakeReporter in report.cc.
class Reporter {
 public:
  struct Wanted {
    bool figures = false;
    // Takes the next part of the recording's text. Empty if none is wanted.
    std::function<void(const std::string&)> recording_csv;
    RecordingReader read_recording;
  };

  virtual ~Reporter() = default;
  // The pieces hold matrices only if figures or a recording are wanted.
  virtual void Add(const v1::JobResult& piece) = 0;
  virtual absl::StatusOr<report::Report> Finish() = 0;
};

class ReportWriter {
 public:
  ReportWriter(v1::GetReportRequest request, std::function<void(const v1::ReportPiece&)> emit,
               RecordingReader read_recording)
      : request_(std::move(request)), emit_(std::move(emit)), read_recording_(std::move(read_recording)) {}

  // How much of the result it needs.
  v1::ResultView view() const { return WantsFigures() || request_.recording_csv() ? v1::FULL : v1::SUMMARY; }

  void Add(const v1::JobResult& piece);
  absl::Status Finish();

 private:
  bool WantsFigures() const { return request_.figures() || request_.svg(); }
  void EmitFile(const std::string& text, std::string* (v1::ReportPiece::*field)()) const;
  void Emit(const report::Table& table) const;
  void Emit(const report::Figure& figure) const;

  v1::GetReportRequest request_;
  std::function<void(const v1::ReportPiece&)> emit_;
  RecordingReader read_recording_;
  std::unique_ptr<Reporter> reporter_;
};

}  // namespace understudy::wire
