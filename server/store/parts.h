// The queue of jobs' parts, as workers see it. For use within a transaction.
//
// A part is claimed under a lease. Every write for it names the claim, and changes nothing once that claim has been
// revoked, by cancellation or because the part was released. So a job has one result however its workers end.
//
// Database::WriteRows is enough to claim, renew, add to and finish a part, one such change to a transaction: each locks
// parts, then one job, then one share, so none can wait for another in a ring. Only a Database::Write revokes a claim.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.h"
#include "store/shares.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::store {

// The priority of short work that a caller is waiting for. It is above any that a request can ask for.
inline constexpr int kUrgent = 101;

struct Claim {
  int64_t job = 0;
  int64_t part = 0;
  int64_t attempt = 0;

  bool operator==(const Claim&) const = default;
};

struct PartOfJob {
  int64_t first_item = 0;  // Where its share of the job's items, such as starts, begins.
  int64_t count = 1;       // Of the job's parts.
};

struct Assignment {
  Claim claim;
  std::string kind;
  std::string request;  // A JobRequest.
  PartOfJob part;
  int64_t crashes = 0;                   // Of the part's earlier attempts.
  std::optional<double> waited_seconds;  // Set when this is the job's first claim.
};

// The next part of the owner whose turn it is: by priority, then jobs' first parts before the others, so that a large
// job cannot hold up a small one for longer than one part, then the oldest.
std::optional<Assignment> ClaimPart(Connection& sql, std::string_view holder, int64_t lease_end,
                                    Wanted wanted = Wanted::kAny);

bool Holds(Connection& sql, const Claim& claim);
// False if the claim no longer holds.
bool RenewLease(Connection& sql, const Claim& claim, int64_t lease_end);
// The claims whose leases end before `time`.
std::vector<Claim> LapsedClaims(Connection& sql, int64_t time);
bool AnyPartWaits(Connection& sql);
int64_t CountWaitingParts(Connection& sql);

// `chunk` is a JobEvent. Nobody sees it until the job has succeeded.
void AddResultChunk(Connection& sql, const Claim& claim, int64_t number, std::string_view chunk);

// `head` holds the part's version, vector width and timing. True if this made the job succeed.
bool FinishPart(Connection& sql, const Claim& claim, v1::JobResult head);

// Puts the part back in the queue, without the chunks of this attempt.
void ReleasePart(Connection& sql, const Claim& claim, bool crashed);

}  // namespace understudy::store
