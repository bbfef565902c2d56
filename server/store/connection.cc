#include "store/connection.h"

#include <fmt/format.h>

#include <exception>

#include "wire/error.h"

namespace understudy::store {
namespace {

constexpr const char* kAway = "DATABASE_AWAY";

}  // namespace

absl::Status Catching(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const StorageError& error) {
    return error.status;
  } catch (const std::exception& error) {
    return StorageFailed(error.what());
  }
}

absl::Status DiskFull() {
  return wire::Failure(absl::StatusCode::kResourceExhausted, "DISK_FULL", "the server's disk is full");
}

absl::Status StorageFailed(std::string_view cause) {
  return wire::Failure(absl::StatusCode::kUnavailable, "STORAGE_FAILED",
                       fmt::format("the server's database failed: {}", cause));
}

absl::Status Away(std::string_view cause) {
  return wire::Failure(absl::StatusCode::kUnavailable, kAway,
                       fmt::format("the server's database is not available: {}", cause));
}

bool IsAway(const absl::Status& status) {
  return absl::IsUnavailable(status) && wire::ToWire(status).details(0).info().reason() == kAway;
}

}  // namespace understudy::store
