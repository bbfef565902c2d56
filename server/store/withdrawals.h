// Erases participants. Each leaves a tombstone that holds their code and what was erased, and none of their data.
// For use within a transaction. Afterwards, erase discarded chunks and blobs, and call Database::Scrub.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "store/connection.h"
#include "understudy/v1/studies.pb.h"

namespace understudy::store {

// The study must exist. For a participant who is withdrawn already, it gives the same answer again. The jobs among the
// results that it erases have failed from then on, but their workers may still be running.
absl::StatusOr<v1::Withdrawal> Withdraw(Connection& sql, const std::string& study, const std::string& code);
v1::Withdrawal WithdrawAll(Connection& sql, const std::string& study);

// Copies the tombstones to a backup that is being restored, and erases there whoever has one.
void CarryWithdrawals(Connection& from, Connection& to);

}  // namespace understudy::store
