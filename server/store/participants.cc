#include "store/participants.h"

#include <absl/random/random.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "store/studies.h"
#include "store/tokens.h"
#include "store/values.h"
#include "wire/study.h"

namespace understudy::store {
namespace {

constexpr int64_t kMostParticipants = 10'000;

absl::Status NoParticipant(const std::string& code) {
  return wire::Failure(absl::StatusCode::kNotFound, "PARTICIPANT_NOT_FOUND",
                       fmt::format("the study has no participant '{}'", code), {{"participant", code}});
}

// Never used before. Its letter keeps a spreadsheet from reading it as a number, and no two of its signs look alike.
std::string NewCode(Connection& sql) {
  constexpr std::string_view kSigns = "23456789ABCDEFGHJKMNPQRSTVWXYZ";
  absl::BitGen random;
  while (true) {
    std::string code = "P";
    while (code.size() < 9) code += kSigns[absl::Uniform<size_t>(random, 0, kSigns.size())];
    if (!sql.Row<int64_t>(
            "SELECT 1 FROM participants WHERE code = ? UNION SELECT 1 FROM withdrawals WHERE participant = ?",
            {code, code})) {
      return code;
    }
  }
}

// The first that is free, so whoever follows a withdrawal restores the balance.
int64_t FreeSlot(Connection& sql, const std::string& study) {
  int64_t free = 0;
  for (const auto& [slot] : sql.Rows<int64_t>("SELECT slot FROM participants WHERE study = ? ORDER BY slot", {study})) {
    if (slot == free) ++free;
  }
  return free;
}

std::string TokenNameOf(const std::string& code) { return "participant:" + code; }

void StoreAnswers(Connection& sql, const Enrolled& participant, const std::vector<study::Answer>& answers) {
  const study::Step& step = participant.due();
  const study::Questionnaire& questionnaire = participant.protocol.questionnaires[step.item];
  for (int i = 0; i < std::ssize(answers); ++i) {
    v1::StudyResult::Answer answer;
    answer.set_participant(participant.code);
    answer.set_questionnaire(questionnaire.name);
    answer.set_block(step.block);
    answer.set_condition(wire::ConditionName(participant.protocol, step));
    answer.set_question(questionnaire.questions[i].name);
    if (const int* point = std::get_if<int>(&answers[i])) answer.set_number(*point);
    if (const auto* text = std::get_if<std::string>(&answers[i])) answer.set_text(*text);
    sql.Execute("INSERT INTO answers (participant, step, question, message) VALUES (?, ?, ?, ?)",
                {participant.code, participant.step, i, Bytes{answer.SerializeAsString()}});
  }
}

}  // namespace

absl::StatusOr<Enrolled> FindParticipant(Connection& sql, const std::string& code) {
  const auto row = sql.Row<std::string, int64_t, int64_t, int64_t>(
      "SELECT study, number, slot, step FROM participants WHERE code = ?", {code});
  if (!row) return NoParticipant(code);
  const auto& [study, number, slot, step] = *row;
  Enrolled participant{code, static_cast<int>(number), static_cast<int>(step), GetProtocol(sql, study)};
  participant.steps = study::Schedule(participant.protocol, static_cast<int>(slot));
  return participant;
}

absl::Status CheckEnrolled(Connection& sql, const std::string& study, const std::string& code) {
  return sql.Row<int64_t>("SELECT 1 FROM participants WHERE code = ? AND study = ?", {code, study})
             ? absl::OkStatus()
             : NoParticipant(code);
}

absl::StatusOr<std::string> Enrol(Connection& sql, const std::string& study) {
  const int64_t slot = FreeSlot(sql, study);
  if (slot >= kMostParticipants) {
    return wire::Failure(absl::StatusCode::kResourceExhausted, "STUDY_FULL",
                         fmt::format("a study holds up to {} participants", kMostParticipants), {{"study", study}});
  }
  std::string code = NewCode(sql);
  const int64_t number =
      sql.Number("UPDATE studies SET last_number = last_number + 1 WHERE name = ? RETURNING last_number", {study});
  sql.Execute("INSERT INTO participants (code, study, number, slot, enrolled) VALUES (?, ?, ?, ?, ?)",
              {code, study, number, slot, Now()});
  return code;
}

absl::StatusOr<v1::Enrolment> MakeEnrolment(Connection& sql, const std::string& study, const std::string& code) {
  if (absl::Status status = CheckEnrolled(sql, study, code); !status.ok()) return status;
  RevokeLink(sql, code);
  absl::StatusOr<std::string> token =
      MakeToken(sql, {.name = TokenNameOf(code), .role = Role::kParticipant, .subject = code});
  if (!token.ok()) return token.status();
  v1::Enrolment enrolment;
  enrolment.set_token(*std::move(token));
  const int64_t number = sql.Number("SELECT number FROM participants WHERE code = ?", {code});
  *enrolment.mutable_participant() = ListParticipants(sql, study, number - 1, 1).at(0);
  return enrolment;
}

void RevokeLink(Connection& sql, const std::string& code) { RevokeToken(sql, TokenNameOf(code)); }

std::vector<v1::Participant> ListParticipants(Connection& sql, const std::string& study, int64_t after, int limit) {
  const study::Protocol protocol = GetProtocol(sql, study);
  // Slots differ only in what their trials are, not in where they come.
  const std::vector<study::Step> steps = study::Schedule(protocol, 0);
  const auto trials_before = [&](int64_t step) {
    return static_cast<int>(
        std::ranges::count(steps.begin(), steps.begin() + step, study::Step::Kind::kTrial, &study::Step::kind));
  };
  std::vector<v1::Participant> participants;
  for (const auto& [code, number, slot, step, enrolled, interruptions] :
       sql.Rows<std::string, int64_t, int64_t, int64_t, int64_t, int64_t>(
           "SELECT code, number, slot, step, enrolled, "
           "(SELECT COUNT(*) FROM trials WHERE participant = code AND outcome = 'interrupted') "
           "FROM participants WHERE study = ? AND number > ? ORDER BY number LIMIT ?",
           {study, after, limit})) {
    v1::Participant& participant = participants.emplace_back();
    participant.set_code(code);
    participant.set_number(static_cast<int>(number));
    *participant.mutable_enrol_time() = ToTimestamp(enrolled);
    for (const int condition : study::ConditionOrder(protocol, static_cast<int>(slot))) {
      participant.add_conditions(protocol.conditions[condition].name);
    }
    participant.set_trials_done(trials_before(step));
    participant.set_trials(trials_before(std::ssize(steps)));
    participant.set_interruptions(static_cast<int>(interruptions));
    participant.set_finished(step + 1 == std::ssize(steps));
  }
  return participants;
}

absl::StatusOr<v1::Step> GetStep(Connection& sql, const std::string& code) {
  const absl::StatusOr<Enrolled> participant = FindParticipant(sql, code);
  if (!participant.ok()) return participant.status();
  v1::Step step = wire::ShowStep(participant->protocol, participant->due());
  step.set_participant(code);
  step.set_number(participant->step + 1);
  step.set_count(static_cast<int>(participant->steps.size()));
  if (const auto last =
          sql.Row<std::string>("SELECT message FROM trials WHERE participant = ? AND step = ? ORDER BY id DESC LIMIT 1",
                               {code, participant->step})) {
    const std::string why = Parse<v1::Trial>(std::get<0>(*last)).interruption();
    step.mutable_trial()->set_interruption(why.empty() ? std::string(kNeverEnded) : why);
  }
  return step;
}

absl::Status CompleteStep(Connection& sql, const std::string& code, const v1::CompleteStepRequest& request) {
  const absl::StatusOr<Enrolled> participant = FindParticipant(sql, code);
  if (!participant.ok()) return participant.status();
  if (request.number() < 1 || request.number() > participant->step + 1) {
    return BadInput({.key = "number"}, fmt::format("the step that is due is {}", participant->step + 1));
  }
  const study::Step& step = participant->due();
  if (request.number() <= participant->step || step.kind == study::Step::Kind::kDone) return absl::OkStatus();
  if (step.kind == study::Step::Kind::kTrial) return BadInput({.key = "number"}, "this step is a trial, to be flown");
  if (step.kind == study::Step::Kind::kQuestionnaire) {
    const auto answers = study::ReadAnswers(participant->protocol.questionnaires[step.item],
                                            {request.answers().begin(), request.answers().end()});
    if (!answers.ok()) return answers.status();
    StoreAnswers(sql, *participant, *answers);
  }
  MoveOn(sql, code);
  return absl::OkStatus();
}

void MoveOn(Connection& sql, const std::string& code) {
  sql.Execute("UPDATE participants SET step = step + 1 WHERE code = ?", {code});
}

}  // namespace understudy::store
