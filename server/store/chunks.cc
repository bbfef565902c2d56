#include "store/chunks.h"

#include <utility>

namespace understudy::store {
namespace {

int64_t Number(ChunkRole role) { return static_cast<int64_t>(role); }

}  // namespace

void PutChunk(Connection& sql, const ChunkKey& key, std::string_view data) {
  sql.Execute("INSERT INTO chunks (job, role, part, number, data) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              {key.job, Number(key.role), key.part, key.number, Bytes{data}});
}

std::optional<std::string> GetChunk(Connection& sql, const ChunkKey& key) {
  auto row = sql.Row<std::string>("SELECT data FROM chunks WHERE job = ? AND role = ? AND part = ? AND number = ?",
                                  {key.job, Number(key.role), key.part, key.number});
  if (!row) return std::nullopt;
  return std::get<0>(std::move(*row));
}

std::optional<ChunkKey> NextChunk(Connection& sql, const ChunkKey& key) {
  const auto row = sql.Row<int64_t, int64_t>(
      "SELECT part, number FROM chunks WHERE job = ? AND role = ? AND (part, number) > (?, ?) "
      "ORDER BY part, number LIMIT 1",
      {key.job, Number(key.role), key.part, key.number});
  if (!row) return std::nullopt;
  return ChunkKey{.job = key.job, .role = key.role, .part = std::get<0>(*row), .number = std::get<1>(*row)};
}

void ErasePartChunks(Connection& sql, int64_t job, ChunkRole role, int64_t part) {
  sql.Execute("DELETE FROM chunks WHERE job = ? AND role = ? AND part = ?", {job, Number(role), part});
}

void DiscardChunks(Connection& sql, int64_t job, ChunkRole first_role) {
  sql.Execute(
      "INSERT INTO discarded (job, first_role) VALUES (?, ?) "
      "ON CONFLICT (job) DO UPDATE SET first_role = excluded.first_role",
      {job, Number(first_role)});
}

bool EraseDiscardedChunk(Connection& sql) {
  const auto discarded = sql.Row<int64_t, int64_t>("SELECT job, first_role FROM discarded LIMIT 1");
  if (!discarded) return false;
  const auto [job, first_role] = *discarded;
  const int64_t erased = sql.Execute(
      "DELETE FROM chunks WHERE (job, role, part, number) = "
      "(SELECT job, role, part, number FROM chunks WHERE job = ? AND role >= ? LIMIT 1)",
      {job, first_role});
  if (erased == 0) sql.Execute("DELETE FROM discarded WHERE job = ?", {job});
  return true;
}

}  // namespace understudy::store
