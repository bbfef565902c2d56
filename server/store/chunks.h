// A job's requests and results, kept apart from its row. For use within a transaction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/connection.h"

namespace understudy::store {

// The numbers are stored.
enum class ChunkRole : uint8_t {
  kRequest = 0,      // The job's JobRequest.
  kPartRequest = 1,  // The JobRequest of one part, while it is unfinished. A job of one part has none.
  kResult = 2,       // A JobEvent with a piece or a fragment.
};

struct ChunkKey {
  int64_t job = 0;
  ChunkRole role = ChunkRole::kRequest;
  int64_t part = 0;
  int64_t number = 0;
};

// Keeps a chunk that is there already, so a write whose outcome is unknown can be repeated.
void PutChunk(Connection& sql, const ChunkKey& key, std::string_view data);
std::optional<std::string> GetChunk(Connection& sql, const ChunkKey& key);
// The key that follows, within its job and role.
std::optional<ChunkKey> NextChunk(Connection& sql, const ChunkKey& key);
void ErasePartChunks(Connection& sql, int64_t job, ChunkRole role, int64_t part);

// Erasing a large job at once would hold up every other write, so its chunks from `first_role` on are only marked.
void DiscardChunks(Connection& sql, int64_t job, ChunkRole first_role);
// Erases one marked chunk. False when none is left.
bool EraseDiscardedChunk(Connection& sql);

}  // namespace understudy::store
