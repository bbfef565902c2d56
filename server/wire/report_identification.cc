#include "wire/report_identification.h"

#include <fmt/format.h>

#include "base/error.h"
#include "report/identification_report.h"
#include "report/recording_report.h"
#include "wire/identification.h"
#include "wire/recording.h"

namespace understudy::wire {
namespace {

class IdentificationReporter final : public Reporter {
 public:
  explicit IdentificationReporter(bool recording_wanted) : recording_wanted_(recording_wanted) {}

  void Add(const v1::JobResult& piece) override { result_.MergeFrom(piece); }

  absl::StatusOr<report::Report> Finish() override {
    if (recording_wanted_) return BadInput({}, "an identify job has no trajectories to save as a recording");
    report::Report report = report::ReportIdentification(FromWire(result_.identify()));
    std::vector<std::string>& summary = report.verdict.summary;
    const recording::Summary read = FromWire(result_.identify().recordings());
    const std::vector<std::string> sentences = report::DescribeRecording(read);
    summary.insert(summary.begin(), sentences.begin(), sentences.end());
    report.tables.push_back(report::ColumnsTable(read));
    if (result_.has_saved()) {
      summary.push_back(
          fmt::format("Saved as revision {} of {}.", result_.saved().saved_revision(), result_.saved().saved_plant()));
    }
    return report;
  }

 private:
  bool recording_wanted_;
  v1::JobResult result_;
};

}  // namespace

std::unique_ptr<Reporter> MakeIdentificationReporter(const Reporter::Wanted& wanted) {
  return std::make_unique<IdentificationReporter>(wanted.recording_csv != nullptr);
}

}  // namespace understudy::wire
