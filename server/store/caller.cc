#include "store/caller.h"

#include <fmt/format.h>

#include "wire/error.h"

namespace understudy::store {

absl::Status CheckOwner(const Caller& caller, std::string_view owner, std::string_view what) {
  if (caller.role == Role::kAdministrator || caller.name == owner) return absl::OkStatus();
  return wire::Failure(absl::StatusCode::kPermissionDenied, "NOT_OWNER",
                       owner.empty()
                           ? fmt::format("{} is built in, so only an administrator may change it", what)
                           : fmt::format("{} belongs to {}; only they or an administrator may do this", what, owner),
                       {{"owner", std::string(owner)}});
}

}  // namespace understudy::store
