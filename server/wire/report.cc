#include "wire/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "report/csv.h"
#include "report/svg.h"
#include "wire/pieces.h"
#include "wire/report_cloning.h"
#include "wire/report_evaluation.h"
#include "wire/report_identification.h"
#include "wire/report_koopman.h"
#include "wire/report_learning.h"
#include "wire/report_planning.h"
#include "wire/report_recording.h"
#include "wire/report_study.h"
#include "wire/report_trials.h"

namespace understudy::wire {
namespace {

// From the first piece of a result, which tells its kind.
std::unique_ptr<Reporter> MakeReporter(const v1::JobResult& head, Reporter::Wanted wanted) {
  if (head.has_study()) return MakeStudyReporter(wanted);
  if (head.has_clone()) return MakeCloningReporter(std::move(wanted));
  if (head.has_evaluate()) return MakeEvaluationReporter(std::move(wanted));
  if (head.has_learn()) return MakeLearningReporter(std::move(wanted));
  if (head.has_plan()) return MakePlanningReporter(head, std::move(wanted));
  if (head.has_trials()) return MakeTrialsReporter(std::move(wanted));
  if (head.has_registration()) return MakeRegistrationReporter(head.registration());
  if (head.has_recording()) return MakeRecordingReporter(head.recording(), std::move(wanted));
  if (head.has_koopman()) return MakeKoopmanReporter(wanted);
  if (head.has_identify()) return MakeIdentificationReporter(wanted);
  return nullptr;
}

absl::StatusOr<std::vector<report::Figure>> ChooseFigures(std::vector<report::Figure> figures,
                                                          const v1::GetReportRequest& request) {
  if (std::ranges::count(request.figure_names(), "all") > 0) return figures;
  if (request.figure_names().empty()) {
    figures.resize(std::min<size_t>(figures.size(), 1));
    return figures;
  }
  std::vector<std::string> names;
  names.reserve(figures.size());
  for (const report::Figure& figure : figures) names.push_back(figure.name);
  for (const std::string& name : request.figure_names()) {
    if (std::ranges::count(names, name) > 0) continue;
    return BadInput({}, fmt::format("this job has no figure '{}', only {}", name, fmt::join(names, ", ")));
  }
  std::erase_if(figures, [&](const report::Figure& figure) {
    return std::ranges::count(request.figure_names(), figure.name) == 0;
  });
  return figures;
}

void Fill(const report::Axis& axis, v1::Figure::Axis& message) {
  message.set_label(axis.label);
  message.set_unit(axis.unit);
  message.set_logarithmic(axis.logarithmic);
  message.set_whole(axis.whole);
  message.mutable_categories()->Add(axis.categories.begin(), axis.categories.end());
}

void Fill(const report::Series& series, v1::Figure::Series& message) {
  static_assert(static_cast<int>(report::Series::Mark::kPoints) == v1::Figure::Series::Mark_MAX);
  static_assert(static_cast<int>(report::Series::Style::kDashed) == v1::Figure::Series::Style_MAX);
  message.set_label(series.label);
  message.set_mark(static_cast<v1::Figure::Series::Mark>(series.mark));
  message.set_style(static_cast<v1::Figure::Series::Style>(series.style));
  message.set_colour(series.colour);
  message.set_outlier(series.outlier);
  message.mutable_x()->Add(series.x.begin(), series.x.end());
  message.mutable_y()->Add(series.y.begin(), series.y.end());
  message.mutable_low()->Add(series.low.begin(), series.low.end());
  message.mutable_high()->Add(series.high.begin(), series.high.end());
}

void Fill(const report::Verdict& verdict, v1::Verdict& message) {
  message.mutable_summary()->Add(verdict.summary.begin(), verdict.summary.end());
  message.mutable_failures()->Add(verdict.failures.begin(), verdict.failures.end());
  message.mutable_warnings()->Add(verdict.warnings.begin(), verdict.warnings.end());
  message.mutable_values()->insert(verdict.values.begin(), verdict.values.end());
}

}  // namespace

void ReportWriter::Add(const v1::JobResult& piece) {
  if (reporter_ == nullptr) {
    Reporter::Wanted wanted{.figures = WantsFigures(), .read_recording = read_recording_};
    if (request_.recording_csv()) {
      wanted.recording_csv = [this](const std::string& text) {
        EmitFile(text, &v1::ReportPiece::mutable_recording_csv);
      };
    }
    reporter_ = MakeReporter(piece, std::move(wanted));
  }
  if (reporter_ != nullptr) reporter_->Add(piece);
}

absl::Status ReportWriter::Finish() {
  if (reporter_ == nullptr) return absl::UnimplementedError("this kind of job has no report");
  absl::StatusOr<report::Report> report = reporter_->Finish();
  if (!report.ok()) return report.status();
  if (WantsFigures()) {
    const absl::StatusOr<std::vector<report::Figure>> figures = ChooseFigures(std::move(report->figures), request_);
    if (!figures.ok()) return figures.status();
    if (request_.svg()) EmitFile(report::RenderSvg(*figures), &v1::ReportPiece::mutable_svg);
    for (const report::Figure& figure : *figures) {
      if (request_.figures()) Emit(figure);
    }
  }
  if (request_.table_csv()) EmitFile(report::RenderCsv(report->tables.front()), &v1::ReportPiece::mutable_table_csv);
  for (const report::Table& table : report->tables) {
    if (request_.tables()) Emit(table);
  }
  v1::ReportPiece last;
  Fill(report->verdict, *last.mutable_verdict());
  emit_(last);
  return absl::OkStatus();
}

void ReportWriter::EmitFile(const std::string& text, std::string* (v1::ReportPiece::*field)()) const {
  v1::ReportPiece piece;
  for (size_t offset = 0; offset < text.size(); offset += kPieceBytes) {
    (piece.*field)()->assign(text, offset, kPieceBytes);
    emit_(piece);
  }
}

void ReportWriter::Emit(const report::Table& table) const {
  v1::ReportPiece piece;
  v1::Table& message = *piece.mutable_table();
  message.set_name(table.name);
  message.set_title(table.title);
  for (const report::Heading& heading : table.headings) {
    v1::Table::Heading& column = *message.add_headings();
    column.set_name(heading.name);
    column.set_unit(heading.unit);
    column.set_digits(heading.digits);
  }
  size_t bytes = 0;
  for (const std::vector<report::Cell>& cells : table.rows) {
    if (bytes > kPieceBytes) {
      emit_(piece);
      message.clear_rows();
      bytes = 0;
    }
    v1::Table::Row& row = *message.add_rows();
    for (const report::Cell& cell : cells) {
      const double* number = std::get_if<double>(&cell);
      number != nullptr ? row.add_cells()->set_number(*number) : row.add_cells()->set_text(std::get<std::string>(cell));
    }
    bytes += row.ByteSizeLong();
  }
  emit_(piece);
}

void ReportWriter::Emit(const report::Figure& figure) const {
  for (const report::Panel& panel : figure.panels) {
    v1::ReportPiece piece;
    piece.mutable_figure()->set_name(figure.name);
    piece.mutable_figure()->set_caption(figure.caption);
    v1::Figure::Panel& message = *piece.mutable_figure()->add_panels();
    message.set_title(panel.title);
    Fill(panel.x, *message.mutable_x());
    Fill(panel.y, *message.mutable_y());
    for (const report::Series& series : panel.series) Fill(series, *message.add_series());
    message.mutable_limits()->Add(panel.limits.begin(), panel.limits.end());
    emit_(piece);
  }
}

}  // namespace understudy::wire
