// The servers and worker-only processes that share a PostgreSQL database. For use within a transaction.
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "store/connection.h"

namespace understudy::store {

// A process counts as running until `lease_end`.
void RecordProcess(Connection& sql, std::string_view name, int workers, int64_t lease_end);
void ForgetProcess(Connection& sql, std::string_view name);
void ForgetLapsedProcesses(Connection& sql);

int64_t CountWorkers(Connection& sql);
// Fails, naming one, while any process runs. Within a write.
absl::Status CheckUnused(Connection& sql);

}  // namespace understudy::store
