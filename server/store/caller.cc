#include "store/caller.h"

#include <fmt/format.h>

#include "store/tokens.h"
#include "wire/error.h"

namespace understudy::store {

absl::Status CheckOwner(const Caller& caller, std::string_view owner, std::string_view what) {
  if (caller.role == Role::kAdministrator || caller.name == owner) return absl::OkStatus();
  return wire::Failure(
      absl::StatusCode::kPermissionDenied, "NOT_OWNER",
      owner.empty()
          ? fmt::format("{} is built in, so only an administrator may change it; copy it under another name", what)
          : fmt::format("{} belongs to {}; only they or an administrator may do this", what, owner),
      {{"owner", std::string(owner)}});
}

absl::Status CheckOwner(Connection& sql, std::string_view actor, std::string_view owner, std::string_view what) {
  return CheckOwner(FindHolder(sql, actor).value_or(Caller{.name = std::string(actor)}), owner, what);
}

}  // namespace understudy::store
