#include "store/parts.h"

#include <fmt/format.h>

#include <utility>

#include "store/chunks.h"
#include "store/values.h"

namespace understudy::store {
namespace {

void AddTiming(const v1::JobResult::Timing& more, v1::JobResult::Timing& sum) {
  const google::protobuf::Descriptor& type = *v1::JobResult::Timing::descriptor();
  const google::protobuf::Reflection& reflection = *v1::JobResult::Timing::GetReflection();
  for (int i = 0; i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = type.field(i);
    reflection.SetDouble(&sum, field, reflection.GetDouble(sum, field) + reflection.GetDouble(more, field));
  }
}

std::string ForUpdate(const Connection& sql, const std::string& query) {
  return sql.shared() ? query + " FOR UPDATE" : query;
}

using WaitingPart = std::tuple<int64_t, int64_t, int64_t, int64_t, int64_t>;

std::optional<WaitingPart> LockNextPart(Connection& sql, Wanted wanted) {
  const std::string query = fmt::format(
      "SELECT job, part, attempt + 1, first_item, crashes FROM parts WHERE lease_end = 0 AND owner = ? "
      "ORDER BY priority DESC, turn, job, part LIMIT 1{}",
      sql.shared() ? " FOR UPDATE SKIP LOCKED" : "");
  for (const std::string& owner : OwnersInTurn(sql, wanted)) {
    if (auto part = sql.Row<int64_t, int64_t, int64_t, int64_t, int64_t>(query, {owner})) return part;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Assignment> ClaimPart(Connection& sql, std::string_view holder, int64_t lease_end, Wanted wanted) {
  const std::optional<WaitingPart> next = LockNextPart(sql, wanted);
  if (!next) return std::nullopt;
  const auto [job, part, attempt, first_item, crashes] = *next;
  sql.Execute("UPDATE parts SET attempt = ?, holder = ?, lease_end = ?, claimed = ? WHERE job = ? AND part = ?",
              {attempt, holder, lease_end, sql.Clock(), job, part});

  const auto [kind, parts, created, started, attempts] =
      sql.Rows<std::string, int64_t, int64_t, int64_t, int64_t>(
             ForUpdate(sql, "SELECT kind, parts, created, started, attempts FROM jobs WHERE id = ?"), {job})
          .at(0);
  const int64_t now = Now();
  sql.Execute("UPDATE jobs SET state = ?, started = ?, attempts = ? WHERE id = ?",
              {v1::Job::RUNNING, started == 0 ? now : started, std::max(attempts, attempt), job});

  std::optional<std::string> request = GetChunk(sql, {.job = job, .role = ChunkRole::kPartRequest, .part = part});
  if (!request) request = GetChunk(sql, {.job = job, .role = ChunkRole::kRequest});
  Assignment assignment{.claim = {.job = job, .part = part, .attempt = attempt},
                        .kind = kind,
                        .request = std::move(request).value_or(""),
                        .part = {.first_item = first_item, .count = parts},
                        .crashes = crashes};
  if (started == 0) assignment.waited_seconds = static_cast<double>(now - created) * 1e-6;
  return assignment;
}

bool Holds(Connection& sql, const Claim& claim) {
  return sql.Number("SELECT COUNT(*) FROM parts WHERE job = ? AND part = ? AND attempt = ? AND lease_end <> 0",
                    {claim.job, claim.part, claim.attempt}) > 0;
}

bool RenewLease(Connection& sql, const Claim& claim, int64_t lease_end) {
  return sql.Execute("UPDATE parts SET lease_end = ? WHERE job = ? AND part = ? AND attempt = ? AND lease_end <> 0",
                     {lease_end, claim.job, claim.part, claim.attempt}) > 0;
}

std::vector<Claim> LapsedClaims(Connection& sql, int64_t time) {
  std::vector<Claim> claims;
  for (const auto& [job, part, attempt] : sql.Rows<int64_t, int64_t, int64_t>(
           "SELECT job, part, attempt FROM parts WHERE lease_end > 0 AND lease_end < ?", {time})) {
    claims.push_back({.job = job, .part = part, .attempt = attempt});
  }
  return claims;
}

bool AnyPartWaits(Connection& sql) {
  return sql.Row<int64_t>("SELECT 1 FROM parts WHERE lease_end = 0 LIMIT 1").has_value();
}

int64_t CountWaitingParts(Connection& sql) { return sql.Number("SELECT COUNT(*) FROM parts WHERE lease_end = 0"); }

void AddResultChunk(Connection& sql, const Claim& claim, int64_t number, std::string_view chunk) {
  if (!Holds(sql, claim)) return;
  PutChunk(sql, {.job = claim.job, .role = ChunkRole::kResult, .part = claim.part, .number = number}, chunk);
}

bool FinishPart(Connection& sql, const Claim& claim, v1::JobResult head) {
  const auto held = sql.Row<std::string, int64_t>(
      "DELETE FROM parts WHERE job = ? AND part = ? AND attempt = ? AND lease_end <> 0 RETURNING owner, claimed",
      {claim.job, claim.part, claim.attempt});
  if (!held) return false;
  ErasePartChunks(sql, claim.job, ChunkRole::kPartRequest, claim.part);

  const auto [left, earlier] =
      sql.Rows<int64_t, std::string>(
             ForUpdate(sql, "SELECT parts - parts_done - 1, result_head FROM jobs WHERE id = ?"), {claim.job})
          .at(0);
  AddTiming(Parse<v1::JobResult>(earlier).timing(), *head.mutable_timing());
  const bool last = left == 0;
  sql.Execute(
      "UPDATE jobs SET parts_done = parts_done + 1, result_head = ?, state = ?, ended = ? WHERE id = ?",
      {Bytes{head.SerializeAsString()}, last ? v1::Job::SUCCEEDED : v1::Job::RUNNING, last ? Now() : 0, claim.job});
  ChargeShare(sql, std::get<0>(*held), std::get<1>(*held));
  return last;
}

void ReleasePart(Connection& sql, const Claim& claim, bool crashed) {
  if (!Holds(sql, claim)) return;
  sql.Execute(
      "UPDATE parts SET holder = '', lease_end = 0, claimed = 0, crashes = crashes + ? WHERE job = ? AND part = ?",
      {crashed ? 1 : 0, claim.job, claim.part});
  ErasePartChunks(sql, claim.job, ChunkRole::kResult, claim.part);
  sql.Execute(
      "UPDATE jobs SET state = ? WHERE id = ? AND NOT EXISTS (SELECT 1 FROM parts WHERE job = id AND lease_end <> 0)",
      {v1::Job::QUEUED, claim.job});
}

}  // namespace understudy::store
