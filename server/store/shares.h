// Shares the workers fairly between the owners of jobs. For use within a transaction.
//
// A free worker goes to the owner who has the fewest parts running and, among those, to the one who has had the least
// of the workers' time. Time spent without jobs earns no credit. A job's priority counts only among its owner's jobs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/connection.h"

namespace understudy::store {

// Stands for the owner of all urgent parts, which go first.
inline constexpr const char* kUrgentShare = "";

// Which parts a worker takes.
enum class Wanted : uint8_t {
  kAny,
  kUrgent,
  kShutOut,  // Of an owner who has no part running, while another owner has.
};

// Call it before an owner's parts are added to the queue.
void JoinShares(Connection& sql, const std::string& owner);
// For a part that has run since `claimed`.
void ChargeShare(Connection& sql, const std::string& owner, int64_t claimed);

// The owners of wanted parts that wait, from the one whose turn it is.
std::vector<std::string> OwnersInTurn(Connection& sql, Wanted wanted);

}  // namespace understudy::store
