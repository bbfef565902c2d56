#include "store/processes.h"

#include <fmt/format.h>

namespace understudy::store {

void RecordProcess(Connection& sql, std::string_view name, int workers, int64_t lease_end) {
  sql.Execute(
      "INSERT INTO processes (name, workers, lease_end) VALUES (?, ?, ?) "
      "ON CONFLICT (name) DO UPDATE SET workers = excluded.workers, lease_end = excluded.lease_end",
      {name, workers, lease_end});
}

void ForgetProcess(Connection& sql, std::string_view name) {
  sql.Execute("DELETE FROM processes WHERE name = ?", {name});
}

void ForgetLapsedProcesses(Connection& sql) { sql.Execute("DELETE FROM processes WHERE lease_end < ?", {sql.Clock()}); }

int64_t CountWorkers(Connection& sql) { return sql.Number("SELECT COALESCE(SUM(workers), 0) FROM processes"); }

absl::Status CheckUnused(Connection& sql) {
  const auto running = sql.Row<std::string>("SELECT name FROM processes WHERE lease_end >= ? LIMIT 1", {sql.Clock()});
  if (!running) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the process {} is using the database: stop every server and worker first (one that was killed "
                  "counts until its lease ends)",
                  std::get<0>(*running)));
}

}  // namespace understudy::store
