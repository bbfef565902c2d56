// Which roles may call which method. One that is not listed here is refused to everyone.
#include "api/permissions.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <array>

#include "wire/error.h"

namespace understudy::api {
namespace {

constexpr unsigned Bit(store::Role role) { return 1U << static_cast<int>(role); }

// Administrators may call every method that is listed.
constexpr unsigned kAdministrators = Bit(store::Role::kAdministrator);
constexpr unsigned kResearchers = Bit(store::Role::kResearcher);
constexpr unsigned kRobots = Bit(store::Role::kRobot);
constexpr unsigned kParticipants = Bit(store::Role::kParticipant);
constexpr unsigned kMetricsReaders = Bit(store::Role::kMetricsReader);

const absl::flat_hash_map<std::string_view, unsigned>& Permissions() {
  static const absl::flat_hash_map<std::string_view, unsigned> permissions = {
      {"/metrics", kMetricsReaders | kResearchers},

      {"Access/GetCaller", kResearchers | kRobots | kParticipants | kMetricsReaders},
      {"Access/CreateToken", kAdministrators},
      {"Access/ListTokens", kAdministrators},
      {"Access/RevokeToken", kAdministrators},
      {"Access/ListAuditLog", kAdministrators},

      {"Control/Drive", kResearchers | kRobots},
      {"Control/Echo", kResearchers | kRobots},
      {"Control/DownloadPlan", kResearchers | kRobots},

      {"Flights/Fly", kResearchers},
      {"Flights/FlyTrial", kParticipants},
      {"Flights/Replay", kResearchers},

      // Robots may only plan, and see only their own jobs.
      {"Jobs/StartJob", kResearchers | kRobots},
      {"Jobs/RunJob", kResearchers | kRobots},
      {"Jobs/WatchJob", kResearchers | kRobots},
      {"Jobs/GetJob", kResearchers | kRobots},
      {"Jobs/ListJobs", kResearchers},
      {"Jobs/CancelJob", kResearchers | kRobots},
      {"Jobs/DeleteJob", kResearchers},

      {"Participation/GetStep", kParticipants},
      {"Participation/CompleteStep", kParticipants},

      {"Plants/AddPlant", kResearchers},
      {"Plants/GetPlant", kResearchers | kRobots},
      {"Plants/ListPlants", kResearchers | kRobots},
      {"Plants/DeletePlant", kResearchers},

      {"Policies/GetPolicy", kResearchers | kRobots},
      {"Policies/ListPolicies", kResearchers | kRobots},
      {"Policies/DeletePolicy", kResearchers},
      {"Policies/ExportPolicy", kResearchers | kRobots},

      {"Recordings/UploadFile", kResearchers},
      {"Recordings/GetRecording", kResearchers},
      {"Recordings/ListRecordings", kResearchers},
      {"Recordings/ExportRecording", kResearchers},
      {"Recordings/DeleteRecording", kResearchers},

      {"Reports/GetReport", kResearchers},

      {"Robots/ListRobots", kResearchers},

      {"Scenes/AddScene", kResearchers},
      {"Scenes/CheckScene", kResearchers | kRobots},
      {"Scenes/GetScene", kResearchers | kRobots},
      {"Scenes/ListScenes", kResearchers | kRobots},
      {"Scenes/DeleteScene", kResearchers},

      {"Sessions/CreateSignInLink", kResearchers},
      {"Sessions/SignOut", kResearchers},

      {"Studies/CreateStudy", kResearchers},
      {"Studies/GetStudy", kResearchers},
      {"Studies/ListStudies", kResearchers},
      {"Studies/ChangeMembers", kResearchers},
      {"Studies/DeleteStudy", kResearchers},
      {"Studies/Enrol", kResearchers},
      {"Studies/RenewLink", kResearchers},
      {"Studies/ListParticipants", kResearchers},
      {"Studies/Withdraw", kResearchers},
      {"Studies/ListTrials", kResearchers},
      {"Studies/ExportStudy", kResearchers},
  };
  return permissions;
}

}  // namespace

absl::Status Authorize(const store::Caller& caller, std::string_view method) {
  constexpr std::string_view kPackage = "/understudy.v1.";
  constexpr std::array kHolders = {"an administrator", "a researcher", "a robot", "a participant", "a metrics reader"};
  if (method.starts_with(kPackage)) method.remove_prefix(kPackage.size());
  const auto found = Permissions().find(method);
  if (found != Permissions().end() && ((found->second | kAdministrators) & Bit(caller.role)) != 0) {
    return absl::OkStatus();
  }
  return wire::Failure(absl::StatusCode::kPermissionDenied, "ROLE_DENIED",
                       fmt::format("this is the token of {}, who may not use {}",
                                   kHolders.at(static_cast<int>(caller.role) - 1), method),
                       {{"method", std::string(method)}});
}

}  // namespace understudy::api
