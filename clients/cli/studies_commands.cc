#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/job_output.h"
#include "cli/json.h"
#include "cli/lists.h"
#include "cli/protocol_options.h"
#include "cli/revisions.h"
#include "understudy/v1/studies.grpc.pb.h"

namespace understudy::cli {
namespace {

using Studies = v1::Studies::Stub;

// What the commands' arguments and options are read into.
struct StudyArguments {
  template <class Request>
  Request About() const {
    Request request;
    request.set_study(ValidUtf8(study));
    if constexpr (requires { request.participant(); }) request.set_participant(ValidUtf8(participant));
    return request;
  }

  ProtocolOptions protocol;
  std::string study;
  std::string participant;
  std::vector<std::string> add;
  std::vector<std::string> remove;
  std::string condition;
  std::string scene;
  std::string outcome;
  std::string table;
  std::string out;
  int count = 1;
  bool check = false;
  bool source = false;
  bool recordings = false;
  bool job = false;
  bool yes = false;
  OutputOptions output;
};

std::string Listed(const auto& names) { return fmt::to_string(fmt::join(names, ", ")); }

void PrintStudy(const v1::Study& study) {
  std::vector<std::string> scenes;
  for (const v1::SceneChoice& scene : study.protocol().scenes()) {
    scenes.push_back(scene.revision() == 0 ? scene.name() + " (a file)"
                                           : fmt::format("{}@{}", scene.name(), scene.revision()));
  }
  std::vector<std::string> conditions;
  for (const v1::Study::Condition& each : study.conditions()) {
    conditions.push_back(each.name() == each.assist() ? each.name()
                                                      : fmt::format("{} ({})", each.name(), each.assist()));
  }
  std::vector<Row> rows = {{"scenes", Listed(scenes)},
                           {"conditions", Listed(conditions)},
                           {"trials", fmt::format("{} of each scene under each condition, after {} for practice",
                                                  study.trials(), study.practice_trials())},
                           {"orders", fmt::format("{0}: enrol a multiple of {0} participants", study.orders())}};
  if (!study.members().empty()) rows.push_back({"members", Listed(study.members())});
  PrintRows(std::move(rows));
}

bool CreateStudy(Session& session, const StudyArguments& arguments) {
  v1::CreateStudyRequest request;
  *request.mutable_protocol() = arguments.protocol.Read();
  ReadNames(arguments.add, *request.mutable_members());
  request.set_validate_only(arguments.check);
  const v1::Study study = session.Call(&Studies::CreateStudy, request);
  if (session.json()) {
    JsonObject().AddFields(study).Print();
    return true;
  }
  Print(arguments.check ? fmt::format("{} is a valid protocol.", study.name())
                        : fmt::format("Created {0}. 'understudy studies enrol {0}' adds a participant.", study.name()));
  PrintStudy(study);
  return true;
}

bool ListStudies(Session& session, const StudyArguments&) {
  const auto studies = session.ListAll(&Studies::ListStudies, v1::ListStudiesRequest(),
                                       [](const auto& page) -> auto& { return page.studies(); });
  if (session.json()) {
    JsonObject().Add("studies", studies).Print();
    return true;
  }
  std::vector<Row> rows = {{"name", "enrolled", "finished", "owner", "description"}};
  for (const v1::Study& study : studies) {
    rows.push_back({study.name(), std::to_string(study.enrolled()), std::to_string(study.finished()), study.owner(),
                    Brief(study.description())});
  }
  studies.empty() ? Print("You are a member of no study: 'understudy studies create PROTOCOL' makes one.")
                  : PrintRows(std::move(rows), {false, true, true});
  return true;
}

bool ShowStudy(Session& session, const StudyArguments& arguments) {
  const v1::Study study = session.Call(&Studies::GetStudy, arguments.About<v1::StudyName>());
  if (arguments.source && !session.json()) {
    PrintSource(study.protocol().file());
    return true;
  }
  const auto participants = session.ListAll(&Studies::ListParticipants, arguments.About<v1::ListParticipantsRequest>(),
                                            [](const auto& page) -> auto& { return page.participants(); });
  if (session.json()) {
    JsonObject().AddFields(study).Add("participants", participants).Print();
    return true;
  }
  Print(fmt::format("{}, created by {} on {}", study.name(), study.owner(), LocalTime(study.create_time())));
  Print(study.description().empty() ? "" : study.description() + "\n");
  PrintStudy(study);
  Print(
      fmt::format("\n{} enrolled, {} finished, {} withdrawn.", study.enrolled(), study.finished(), study.withdrawn()));
  std::vector<Row> rows = {{"participant", "trials", "interrupted", "finished", "order", "enrolled"}};
  for (const v1::Participant& each : participants) {
    rows.push_back({each.code(), fmt::format("{} of {}", each.trials_done(), each.trials()),
                    std::to_string(each.interruptions()), each.finished() ? "yes" : "no", Listed(each.conditions()),
                    LocalTime(each.enrol_time())});
  }
  if (!participants.empty()) PrintRows(std::move(rows), {false, true, true});
  return true;
}

// Each link is printed as soon as it is made, since the server cannot show it again.
bool GiveLinks(const Session& session, int count, const std::function<v1::Enrolment()>& make) {
  if (count < 1) throw UsageFailure("--count must be at least 1");
  std::vector<v1::Enrolment> enrolments;
  while (std::ssize(enrolments) < count) {
    const v1::Enrolment& made = enrolments.emplace_back(make());
    if (!session.json()) Print(fmt::format("{}  {}", made.participant().code(), made.link()));
  }
  if (session.json()) JsonObject().Add("enrolments", enrolments).Print();
  Tell("A link is shown only once. Keep who has which code outside Understudy.");
  return true;
}

bool ChangeMembers(Session& session, const StudyArguments& arguments) {
  auto request = arguments.About<v1::ChangeMembersRequest>();
  ReadNames(arguments.add, *request.mutable_add());
  ReadNames(arguments.remove, *request.mutable_remove());
  const v1::Study study = arguments.add.empty() && arguments.remove.empty()
                              ? session.Call(&Studies::GetStudy, arguments.About<v1::StudyName>())
                              : session.Call(&Studies::ChangeMembers, request);
  session.json() ? JsonObject().Add("members", study.members()).Print() : Print("Members: " + Listed(study.members()));
  return true;
}

bool ListTrials(Session& session, const StudyArguments& arguments) {
  auto request = arguments.About<v1::ListTrialsRequest>();
  request.set_condition(ValidUtf8(arguments.condition));
  request.set_scene(ValidUtf8(arguments.scene));
  request.set_outcome(ValidUtf8(arguments.outcome));
  const auto trials =
      session.ListAll(&Studies::ListTrials, request, [](const auto& page) -> auto& { return page.trials(); });
  if (session.json()) {
    JsonObject().Add("trials", trials).Print();
    return true;
  }
  std::vector<Row> rows = {{"participant", "trial", "condition", "scene", "outcome", "time (s)", "recording"}};
  for (const v1::Trial& trial : trials) {
    if (arguments.recordings && !trial.recording().empty()) Print(trial.recording());
    rows.push_back({trial.participant(), std::to_string(trial.number()),
                    trial.practice() ? "(practice)" : trial.condition(), trial.scene(),
                    trial.outcome() + (trial.interruption().empty() ? "" : ": " + trial.interruption()),
                    trial.seconds() > 0 ? fmt::format("{:.2f}", trial.seconds()) : "", trial.recording()});
  }
  if (arguments.recordings) return true;
  trials.empty() ? Print("No such trials yet.") : PrintRows(std::move(rows), {false, true, false, false, false, true});
  return true;
}

bool ExportStudy(Session& session, const StudyArguments& arguments) {
  if (arguments.out.empty()) throw UsageFailure("give --out CSV");
  auto request = arguments.About<v1::ExportStudyRequest>();
  request.set_table(ValidUtf8(arguments.table));
  if (int64_t job = 0; arguments.job) {
    if (!absl::SimpleAtoi(arguments.study, &job) || job < 1) throw UsageFailure("with --job, STUDY is a job's number");
    request.set_job(job);
  }
  OutputFile file(arguments.out);
  session.Stream(&Studies::ExportStudy, request, [&](const v1::ExportPiece& piece) { file.Write(piece.csv()); });
  file.Commit();
  session.json() ? JsonObject().Add("saved", file.path()).Print() : Tell("Saved " + file.path());
  return true;
}

void Confirm(const StudyArguments& arguments, const std::string& whose) {
  if (!arguments.yes) throw UsageFailure(fmt::format("this erases {} data for good; add --yes to do so", whose));
}

bool ShowWithdrawal(const Session& session, const v1::Withdrawal& withdrawal) {
  if (session.json()) {
    JsonObject().AddFields(withdrawal).Print();
    return true;
  }
  Print(fmt::format("Erased {} trials, {} recordings and {} answers of {}.", withdrawal.trials(),
                    withdrawal.recordings(), withdrawal.answers(),
                    withdrawal.participants().empty() ? "nobody" : Listed(withdrawal.participants())));
  std::vector<Row> rows = {{"made from the data", "job", "now"}};
  for (const v1::Withdrawal::Product& product : withdrawal.products()) {
    rows.push_back({product.kind() == "result" ? fmt::format("the result of '{}'", product.name())
                                               : fmt::format("{} {}", product.kind(), product.name()),
                    std::to_string(product.job()), product.erased() ? "erased" : "kept: delete it, or make it again"});
  }
  withdrawal.products().empty() ? Print("No job has made anything from the data.")
                                : PrintRows(std::move(rows), {false, true});
  Print("Exports and backups are not changed; the audit log lists the exports.");
  return true;
}

}  // namespace

void AddStudiesCommands(Command& program) {
  Command studies = program.Add("studies", "Run experiments with people, and analyse them");
  auto& arguments = studies.Make<StudyArguments>();
  const auto add = [&](const std::string& name, const std::string& description,
                       bool (*action)(Session&, const StudyArguments&), bool of_study = true) {
    Command command = studies.Add(name, description);
    if (of_study) command.Argument("STUDY", arguments.study, "A study's name");
    command.Does([&arguments, action](Session& session) { return action(session, arguments); });
    return command;
  };

  AddDryRunCommand(studies);

  Command create = add("create", "Make a study from a protocol, with its scenes as they are now", CreateStudy, false);
  arguments.protocol.AddTo(create);
  create.Option("--members", "NAME,...", arguments.add, "Researchers who may read it, besides you");
  create.Flag("--check", arguments.check, "Only check the protocol");

  add("list", "List the studies that you are a member of", ListStudies, false);
  add("show", "Show a study and its participants' progress", ShowStudy)
      .Flag("--source", arguments.source, "Print its protocol instead");

  add("enrol", "Add participants, and print their codes and links", [](Session& session, const StudyArguments& given) {
    return GiveLinks(session, given.count, [&] { return session.Call(&Studies::Enrol, given.About<v1::StudyName>()); });
  }).Option("--count", "N", arguments.count, "How many (1)");

  add("link", "Replace a participant's link, if it was lost or leaked",
      [](Session& session, const StudyArguments& given) {
        return GiveLinks(session, 1,
                         [&] { return session.Call(&Studies::RenewLink, given.About<v1::ParticipantName>()); });
      })
      .Argument("CODE", arguments.participant, "A participant's code");

  Command members = add("members", "Show or change who may read a study", ChangeMembers);
  members.Option("--add", "NAME,...", arguments.add, "Names of researchers' tokens");
  members.Option("--remove", "NAME,...", arguments.remove, "Likewise");

  Command trials = add("trials", "List the trials that have been flown", ListTrials);
  trials.Option("--participant", "CODE", arguments.participant, "Only this participant's");
  trials.Option("--condition", "NAME", arguments.condition, "Only under this condition");
  trials.Option("--scene", "NAME", arguments.scene, "Only of this scene");
  trials.Option("--outcome", "NAME", arguments.outcome, "success, crash, timeout, flying or interrupted");
  trials.Flag("--recordings", arguments.recordings, "Print only the names of their recordings, as for 'clone'");

  Command results = add("results", "Show the statistics so far", [](Session& session, const StudyArguments& given) {
    JobOutput(given.output).ShowStudy(session, given.study);
    return true;
  });
  results.Option("--plot", "SVG", arguments.output.plot, "Save the figure of success");
  results.Option("--figure", "NAME,...", arguments.output.figures,
                 "Plot these instead: success, measures, paths or all");
  results.Flag("--all", arguments.output.all_rows, "Show every row of a long table");

  Command save = add("export", "Save a tidy table for R or pandas", ExportStudy);
  save.Option("--out", "CSV", arguments.out, "Where");
  save.Option("--table", "NAME", arguments.table, "trials (the default), answers, summary or tests");
  save.Flag("--job", arguments.job, "STUDY is the number of a dry run's job");

  Command withdraw =
      add("withdraw", "Erase a participant, and list what was made from their data",
          [](Session& session, const StudyArguments& given) {
            Confirm(given, "the participant's");
            return ShowWithdrawal(session, session.Call(&Studies::Withdraw, given.About<v1::ParticipantName>()));
          });
  withdraw.Argument("CODE", arguments.participant, "A participant's code");
  withdraw.Flag("--yes", arguments.yes, "Really erase");

  add("delete", "Withdraw every participant, and delete the study", [](Session& session, const StudyArguments& given) {
    Confirm(given, "every participant's");
    return ShowWithdrawal(session, session.Call(&Studies::DeleteStudy, given.About<v1::StudyName>()));
  }).Flag("--yes", arguments.yes, "Really erase");
}

}  // namespace understudy::cli
