// Who asks for something.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace understudy::store {

class Connection;

// Stored, and numbered as v1::Token::Role is.
enum class Role { kAdministrator = 1, kResearcher, kRobot, kParticipant, kMetricsReader };

struct Caller {
  std::string name;  // Of its token, and the owner of what it makes.
  Role role = Role::kMetricsReader;
  std::string subject;  // Whom a participant's token stands for, in its study's own words.
};

// Refuses all but the owner and administrators. `what` reads like "the plant 'arm'". What is built in has no owner.
absl::Status CheckOwner(const Caller& caller, std::string_view owner, std::string_view what);
// The same by a token's name, such as that of a job's owner.
absl::Status CheckOwner(Connection& sql, std::string_view actor, std::string_view owner, std::string_view what);

}  // namespace understudy::store
