#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
#include "cli/json.h"
#include "cli/recording_options.h"
#include "cli/revisions.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "understudy/v1/recordings.grpc.pb.h"

namespace understudy::cli {
namespace {

struct ImportCommand {
  RecordingOptions recordings;
  JobOptions job;
  std::string plant;
  std::string name;
  bool replace = false;
};

bool ImportRecording(Session& session, const ImportCommand& command) {
  v1::JobRequest request;
  v1::ImportRecordingRequest& import = *request.mutable_import_recording();
  if (!command.plant.empty()) *import.mutable_plant() = ChoosePlant(command.plant);
  import.mutable_store_as()->set_name(ValidUtf8(command.name));
  if (command.replace) import.mutable_store_as()->set_if_taken(v1::RecordingName::REPLACE);
  *import.mutable_recordings() = command.recordings.Read(session);
  return RunJob(session, std::move(request), command.job);
}

bool ListRecordings(Session& session) {
  const auto recordings = session.ListAll(&v1::Recordings::Stub::ListRecordings, v1::ListRecordingsRequest(),
                                          [](const auto& page) -> auto& { return page.recordings(); });

  if (session.json()) {
    JsonObject().Add("recordings", recordings).Print();
    return true;
  }
  if (recordings.empty()) {
    Print("No recordings yet: 'understudy recordings import FILE' adds one.");
    return true;
  }
  std::vector<Row> rows = {{"name", "trials", "rows", "columns", "rate (Hz)", "size (MB)", "imported"}};
  for (const v1::Recording& recording : recordings) {
    const v1::RecordingSummary& summary = recording.summary();
    rows.push_back({recording.name(), std::to_string(summary.trials()), std::to_string(summary.rows()),
                    std::to_string(summary.columns_size()), fmt::format("{:.5g}", summary.rate()),
                    fmt::format("{:.2f}", static_cast<double>(recording.size()) / 1e6),
                    LocalTime(recording.create_time())});
  }
  PrintRows(std::move(rows), {false, true, true, true, true, true});
  return true;
}

bool ShowRecording(Session& session, const std::string& name, const OutputOptions& options, bool describe) {
  JobOutput output(options);
  v1::GetRecordingRequest request;
  request.set_name(ValidUtf8(name));
  output.ShowRecording(session, session.Call(&v1::Recordings::Stub::GetRecording, request), describe);
  return true;
}

bool ExportRecording(Session& session, const std::string& name, OutputOptions options) {
  if (options.recording.empty()) {
    if (session.json()) throw UsageFailure("with --json, name the file with --out CSV");
    options.recording = "/dev/stdout";
  }
  return ShowRecording(session, name, options, /*describe=*/false);
}

bool DeleteRecording(Session& session, const std::string& name) {
  v1::DeleteRecordingRequest request;
  request.set_name(ValidUtf8(name));
  session.Call(&v1::Recordings::Stub::DeleteRecording, request);
  PrintDeleted(session, name);
  return true;
}

}  // namespace

void AddRecordingsCommands(Command& program) {
  Command recordings = program.Add("recordings", "Import, list, show, export and delete measured movements");
  auto& name = recordings.Make<std::string>();
  auto& output = recordings.Make<OutputOptions>();
  auto& options = recordings.Make<ImportCommand>();

  Command import =
      recordings.Add("import", "Read CSV, TSV, OpenSim, Vicon, Delsys or MAT files and store one recording");
  import.Option("--plant", "PLANT", options.plant, "Match the columns to this plant's names and units");
  import.Option("--name", "NAME", options.name,
                "Its name on the server; by default the first file's, numbered if taken");
  import.Flag("--replace", options.replace, "Replace a recording of that name");
  options.recordings.AddTo(import);
  options.job.AddTo(import);
  import.Does([&](Session& session) { return ImportRecording(session, options); });

  recordings.Add("list", "List the recordings on the server").Does(ListRecordings);

  Command show = recordings.Add("show", "Show what a recording holds and how it was made");
  show.Argument("NAME", name, "A recording on the server");
  output.AddTo(show);
  show.Does([&](Session& session) { return ShowRecording(session, name, output, /*describe=*/true); });

  Command save = recordings.Add("export", "Write a recording as clean CSV");
  save.Argument("NAME", name, "A recording on the server");
  save.Option("--out", "CSV", output.recording, "The file to write, in place of standard output");
  save.Does([&](Session& session) { return ExportRecording(session, name, output); });

  Command remove = recordings.Add("delete", "Erase a recording; an unfinished job that reads it still can");
  remove.Argument("NAME", name, "A recording on the server");
  remove.Does([&](Session& session) { return DeleteRecording(session, name); });
}

}  // namespace understudy::cli
