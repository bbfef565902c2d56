#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/job_runner.h"
#include "cli/lists.h"
#include "cli/plan_options.h"
#include "cli/recording_options.h"
#include "cli/terminal.h"

namespace understudy::cli {
namespace {

struct IdentifyOptions {
  std::string plant;
  RecordingOptions recordings;
  JobOptions job;
  std::vector<std::string> fit, measured, bounds;
  std::string integrator;
  std::optional<double> hold_out;
  bool save = false;
};

// Each is NAME or NAME=VALUE.
void ReadNamesWithValues(const std::vector<std::string>& texts, google::protobuf::RepeatedPtrField<std::string>& names,
                         google::protobuf::Map<std::string, double>& values) {
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    names.Add(ValidUtf8(std::string(absl::StripAsciiWhitespace(text.substr(0, equals)))));
    if (equals != std::string::npos) ReadAssignments({*names.rbegin() + text.substr(equals)}, values);
  }
}

void ReadBounds(const std::string& text, v1::IdentifyRequest& request) {
  const size_t equals = text.find('=');
  const size_t colon = text.find(':', equals);
  const auto malformed = [&] {
    return UsageFailure(fmt::format("--bounds: '{}' is not of the form NAME=MIN:MAX, such as k=0:10 or k=0:", text));
  };
  if (colon == std::string::npos) throw malformed();
  const auto number = [&](const std::string& part) {
    double value = 0;
    if (!absl::SimpleAtod(part, &value)) throw malformed();
    return value;
  };
  v1::IdentifyRequest::Bounds& bounds = (*request.mutable_bounds())[ValidUtf8(text.substr(0, equals))];
  if (colon > equals + 1) bounds.set_min(number(text.substr(equals + 1, colon - equals - 1)));
  if (colon + 1 < text.size()) bounds.set_max(number(text.substr(colon + 1)));
}

v1::IdentifyRequest ReadIdentifyRequest(const IdentifyOptions& options) {
  if (options.fit.empty()) throw UsageFailure("say which parameters to fit, with --fit NAME,NAME");

  v1::IdentifyRequest request;
  *request.mutable_plant() = ChoosePlant(options.plant);
  ReadNamesWithValues(options.fit, *request.mutable_fit(), *request.mutable_values());
  ReadNamesWithValues(options.measured, *request.mutable_measured(), *request.mutable_values());
  for (const std::string& text : options.bounds) ReadBounds(text, request);
  v1::Integrator integrator = v1::INTEGRATOR_UNSPECIFIED;
  if (!options.integrator.empty() && !v1::Integrator_Parse(absl::AsciiStrToUpper(options.integrator), &integrator)) {
    throw UsageFailure(fmt::format("--integrator: '{}' is neither euler nor rk4", options.integrator));
  }
  request.set_integrator(integrator);
  if (options.hold_out) request.set_hold_out(*options.hold_out);
  request.set_save(options.save);
  return request;
}

}  // namespace

void AddIdentifyCommand(Command& program) {
  Command command = program.Add("identify", "Fit a plant's parameters to recordings");
  auto& options = command.Make<IdentifyOptions>();
  command.Argument("PLANT", options.plant, "A name on the server, or a file");
  command.Option("--fit", "NAME[=START],...", options.fit, "The parameters to fit, from the plant's values or these");
  command.Option("--measured", "NAME[=VALUE],...", options.measured, "Parameters that are known, and not guesses");
  command.Option("--bounds", "NAME=MIN:MAX,...", options.bounds, "Limits for fitted parameters; leave out either");
  command.Option("--integrator", "euler|rk4", options.integrator, "Take one such step a row (default: by the data)");
  command.Option("--hold-out", "SHARE", options.hold_out, "How much of the data tests the predictions (a third)");
  command.Flag("--save", options.save, "Store the fitted plant on the server, as a new revision of its name");
  options.recordings.AddTo(command);
  options.job.AddTo(command, "--save keeps the plant, and --table its parameters");
  command.Does([&](Session& session) {
    v1::JobRequest request;
    *request.mutable_identify() = ReadIdentifyRequest(options);
    *request.mutable_identify()->mutable_recordings() = options.recordings.Read(session);
    return RunJob(session, std::move(request), options.job);
  });
}

}  // namespace understudy::cli
