#include "cli/job_output.h"

#include <fmt/format.h>

#include "cli/json.h"
#include "cli/terminal.h"
#include "understudy/v1/report.grpc.pb.h"

namespace understudy::cli {
namespace {

// Of rows that are merely numbered, such as starts and episodes, a sample is enough: the summary covers them all.
int RowsToShow(const v1::Table& table) {
  constexpr int kNumbered = 10;
  constexpr int kNamed = 40;
  return !table.rows().empty() && table.rows(0).cells(0).has_number() ? kNumbered : kNamed;
}

std::string Heading(const v1::Job& job) {
  std::string heading = fmt::format("Job {}: {} {}", job.id(), job.kind(), job.title());
  if (job.plant().empty()) return heading;
  const std::string revision =
      job.plant_revision() == 0 ? "from a file" : fmt::format("revision {}", job.plant_revision());
  return fmt::format("{} on {} ({})", heading, job.plant(), revision);
}

}  // namespace

void OutputOptions::AddTo(Command& command, const std::string& instead_of_out) {
  Command output = command.Under("Output");
  if (instead_of_out.empty()) {
    output.Option("--out", "CSV", recording, "Save the trajectories as a recording");
  } else {
    output.Refuse("--out", "this job has no trajectories; " + instead_of_out);
  }
  output.Option("--table", "CSV", table, "Save the first table");
  output.Option("--plot", "SVG", plot, "Save the main figure");
  output.Option("--figure", "NAME,...", figures, "Plot these instead, such as outputs, convergence, costs or all");
  output.Flag("--all", all_rows, "Show every row of a long table");
}

JobOutput::JobOutput(const OutputOptions& options) : options_(options) {
  if (!options.figures.empty() && options.plot.empty()) throw UsageFailure("--figure needs --plot SVG");
  const std::filesystem::path extension = std::filesystem::path(options.plot).extension();
  if (extension == ".png" || extension == ".pdf" || extension == ".jpg") {
    throw UsageFailure("--plot writes SVG; name the file .svg, and convert it with a tool such as rsvg-convert");
  }
  if (!options.recording.empty()) recording_.emplace(options.recording);
  if (!options.table.empty()) table_.emplace(options.table);
  if (!options.plot.empty()) plot_.emplace(options.plot);
}

bool JobOutput::Show(Session& session, const v1::Job& job, const v1::JobResult& result) {
  v1::GetReportRequest request;
  request.set_job(job.id());
  Fetch(session, request);
  session.json() ? PrintJson(job, result) : PrintText(Heading(job));
  for (const std::string& warning : verdict_.warnings()) Tell("warning: " + warning);
  for (const std::string& failure : verdict_.failures()) Tell("error: " + failure);
  return verdict_.failures().empty();
}

void JobOutput::ShowRecording(Session& session, const v1::Recording& recording, bool describe) {
  v1::GetReportRequest request;
  request.set_recording(recording.name());
  Fetch(session, request);
  if (session.json()) {
    JsonObject().AddFields(recording).Print();
  } else if (describe) {
    PrintText(fmt::format("{}, from job {} of {} on {}", recording.name(), recording.job(), recording.owner(),
                          LocalTime(recording.create_time())));
  }
}

void JobOutput::ShowStudy(Session& session, const std::string& study) {
  v1::GetReportRequest request;
  request.set_study(ValidUtf8(study));
  Fetch(session, request);
  session.json() ? JsonObject().Add("study", study).AddFields(verdict_).Print() : PrintText("Study " + study);
  for (const std::string& warning : verdict_.warnings()) Tell("warning: " + warning);
}

void JobOutput::Fetch(Session& session, v1::GetReportRequest request) {
  request.set_tables(!session.json());
  request.set_recording_csv(recording_.has_value());
  request.set_table_csv(table_.has_value());
  request.set_svg(plot_.has_value());
  for (const std::string& name : options_.figures) request.add_figure_names(ValidUtf8(name));
  session.Stream(&v1::Reports::Stub::GetReport, request, [&](v1::ReportPiece& piece) {
    if (piece.has_recording_csv() && recording_) recording_->Write(piece.recording_csv());
    if (piece.has_table_csv() && table_) table_->Write(piece.table_csv());
    if (piece.has_svg() && plot_) plot_->Write(piece.svg());
    if (piece.has_verdict()) verdict_ = piece.verdict();
    if (!piece.has_table()) return;
    if (tables_.empty() || tables_.back().name() != piece.table().name()) {
      tables_.push_back(std::move(*piece.mutable_table()));
    } else {
      tables_.back().mutable_rows()->MergeFrom(piece.table().rows());
    }
  });
  for (std::optional<OutputFile>* file : {&recording_, &table_, &plot_}) {
    if (file->has_value()) (*file)->Commit();
  }
}

void JobOutput::PrintText(const std::string& heading) const {
  Print(heading + "\n");
  for (const v1::Table& table : tables_) {
    PrintTable(table, options_.all_rows ? table.rows_size() : RowsToShow(table));
    Print("");
  }
  for (const std::string& sentence : verdict_.summary()) Print(sentence);
  for (const std::optional<OutputFile>* file : {&recording_, &table_, &plot_}) {
    if (file->has_value()) Print("Saved " + (*file)->path());
  }
}

// The sections of the result, such as its timing and its plans, are laid side by side in one object.
void JobOutput::PrintJson(const v1::Job& job, const v1::JobResult& result) const {
  JsonObject object;
  object.Add("job", job.id()).Add("succeeded", verdict_.failures().empty());
  object.Add("failures", verdict_.failures()).Add("warnings", verdict_.warnings());
  for (const auto& [name, value] : std::map(verdict_.values().begin(), verdict_.values().end()))
    object.Add(name, value);
  object.Add("plant", job.plant()).Add("plant_revision", job.plant_revision());
  object.Add("server_version", result.server_version()).Add("vector_width", result.vector_width());
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::JobResult::GetReflection()->ListFields(result, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_repeated()) continue;
    object.AddFields(v1::JobResult::GetReflection()->GetMessage(result, field), field->name());
  }
  object.Print();
}

}  // namespace understudy::cli
