// Studies and their members. For use within a transaction.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "store/caller.h"
#include "store/connection.h"
#include "study/protocol.h"
#include "understudy/v1/studies.pb.h"

namespace understudy::store {

// `pinned` is complete. Refuses a name that is taken, and members who are no researchers.
absl::Status AddStudy(Connection& sql, const study::Protocol& protocol, const v1::CreateStudyRequest& pinned,
                      const std::string& owner);

// Fails with STUDY_NOT_FOUND or NOT_MEMBER. An administrator too must be a member, so that the audit log shows it.
absl::Status CheckMember(Connection& sql, const std::string& study, const std::string& reader);
// Refuses all but the study's owner and administrators.
absl::Status CheckManager(Connection& sql, const std::string& study, const Caller& caller);

// Those that follow `after`, of which `reader` is a member.
std::vector<v1::Study> ListStudies(Connection& sql, const std::string& reader, const std::string& after, int limit);

// The rest need a study that exists.

// Without its protocol.
v1::Study GetStudy(Connection& sql, const std::string& study);
v1::ProtocolChoice GetPinnedProtocol(Connection& sql, const std::string& study);
study::Protocol GetProtocol(Connection& sql, const std::string& study);

absl::Status ChangeMembers(Connection& sql, const v1::ChangeMembersRequest& request, const std::string& actor);
// It must have no participants left.
void DeleteStudy(Connection& sql, const std::string& study);

}  // namespace understudy::store
