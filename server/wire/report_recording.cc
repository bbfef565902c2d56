#include "wire/report_recording.h"

#include <fmt/format.h>

#include "report/csv.h"
#include "report/recording_report.h"
#include "wire/recording.h"

namespace understudy::wire {
namespace {

class RecordingReporter final : public Reporter {
 public:
  RecordingReporter(const v1::Recording& recording, Wanted wanted)
      : name_(recording.name()),
        id_(recording.id()),
        summary_(FromWire(recording.summary())),
        wanted_(std::move(wanted)),
        csv_(ColumnNames(summary_)),
        figure_(summary_) {}

  void Add(const v1::JobResult&) override {}

  absl::StatusOr<report::Report> Finish() override {
    report::Report report{{.summary = report::DescribeRecording(summary_)}, {report::ColumnsTable(summary_)}};
    report.verdict.summary.push_back(fmt::format("Stored as {}.", name_));
    if (!wanted_.figures && !wanted_.recording_csv) return report;
    const absl::Status read = wanted_.read_recording(id_, [&](const v1::RecordingPiece& piece) { AddRows(piece); });
    if (!read.ok()) return read;
    if (wanted_.figures) report.figures.push_back(figure_.Finish());
    return report;
  }

 private:
  static std::vector<std::string> ColumnNames(const recording::Summary& summary) {
    std::vector<std::string> names;
    for (const recording::ColumnSummary& column : summary.columns) names.push_back(column.name);
    return names;
  }

  void AddRows(const v1::RecordingPiece& piece) {
    if (piece.has_words())
      csv_.SetWords(piece.words().column(), {piece.words().words().begin(), piece.words().words().end()});
    const std::span<const double> values(piece.rows().values().data(), piece.rows().values_size());
    const size_t width = piece.rows().columns();
    auto start = piece.trial_starts().begin();
    for (int row = 0; row < piece.rows().rows(); ++row) {
      if (start != piece.trial_starts().end() && *start == row) {
        ++trial_;
        ++start;
      }
      const std::span<const double> cells = values.subspan(row * width, width);
      if (wanted_.figures) figure_.AddRow(trial_, cells.front(), cells.subspan(1));
      if (!wanted_.recording_csv) continue;
      csv_.AddRow(trial_, cells.front(), cells.subspan(1));
      if (csv_.size() > kBatchBytes || row + 1 == piece.rows().rows()) wanted_.recording_csv(csv_.Take());
    }
  }

  static constexpr size_t kBatchBytes = 900'000;

  std::string name_;
  int64_t id_;
  recording::Summary summary_;
  Wanted wanted_;
  report::RecordingCsv csv_;
  report::SignalsFigure figure_;
  int trial_ = -1;
};

}  // namespace

std::unique_ptr<Reporter> MakeRecordingReporter(const v1::Recording& recording, Reporter::Wanted wanted) {
  return std::make_unique<RecordingReporter>(recording, std::move(wanted));
}

}  // namespace understudy::wire
