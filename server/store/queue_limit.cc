#include "store/queue_limit.h"

#include <fmt/format.h>

#include "wire/error.h"

namespace understudy::store {

absl::Status CheckRoomInQueue(Connection& sql, std::string_view owner) {
  constexpr int64_t kMostWaiting = 100'000;
  // The span of ids is known at once, and nearly always shows that counting is not needed.
  if (sql.Number("SELECT COALESCE((SELECT MAX(job) FROM parts) - (SELECT MIN(job) FROM parts), 0) + 1") <
          kMostWaiting ||
      sql.Number("SELECT COUNT(*) FROM parts WHERE lease_end = 0 AND owner = ? AND turn = 0", {owner}) < kMostWaiting) {
    return absl::OkStatus();
  }
  return wire::Failure(
      absl::StatusCode::kResourceExhausted, "QUEUE_FULL",
      fmt::format("{} has {} jobs waiting, which is the limit; wait for some, or cancel them", owner, kMostWaiting));
}

}  // namespace understudy::store
