#include "store/location.h"

#include <fmt/format.h>

#include "store/postgres.h"
#include "store/sqlite.h"

namespace understudy::store {

absl::StatusOr<Location> Location::OfUrl(const std::string& url) {
  const absl::StatusOr<std::string> name = PublicUrl(url);
  if (!name.ok()) return name.status();
  Location location(*name);
  location.url_ = url;
  return location;
}

std::unique_ptr<Connection> Location::Connect() const {
  return shared() ? ConnectToPostgres(url_) : ConnectToSqlite(name_);
}

absl::Status Location::Blame(const absl::Status& status) const {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", name_, std::string(status.message()))};
}

}  // namespace understudy::store
