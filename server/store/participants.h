// Participants, and their way through a protocol's steps. For use within a transaction.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "store/connection.h"
#include "study/schedule.h"
#include "understudy/v1/studies.pb.h"

namespace understudy::store {

// Why an attempt that is still open will not count, once its participant comes back.
inline constexpr std::string_view kNeverEnded = "the connection to the server was lost";

struct Enrolled {
  const study::Step& due() const { return steps.at(step); }

  std::string code;
  int number = 0;
  int step = 0;
  study::Protocol protocol;  // Its name is the study's.
  std::vector<study::Step> steps;
};

// Each fails with PARTICIPANT_NOT_FOUND.
absl::StatusOr<Enrolled> FindParticipant(Connection& sql, const std::string& code);
absl::Status CheckEnrolled(Connection& sql, const std::string& study, const std::string& code);

// The study must exist. Returns the new code.
absl::StatusOr<std::string> Enrol(Connection& sql, const std::string& study);
// Replaces the token of a participant of the study. The result has no link yet.
absl::StatusOr<v1::Enrolment> MakeEnrolment(Connection& sql, const std::string& study, const std::string& code);
void RevokeLink(Connection& sql, const std::string& code);

// Those whose number is above `after`.
std::vector<v1::Participant> ListParticipants(Connection& sql, const std::string& study, int64_t after, int limit);

absl::StatusOr<v1::Step> GetStep(Connection& sql, const std::string& code);
absl::Status CompleteStep(Connection& sql, const std::string& code, const v1::CompleteStepRequest& request);
void MoveOn(Connection& sql, const std::string& code);

}  // namespace understudy::store
