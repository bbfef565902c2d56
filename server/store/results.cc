#include "store/results.h"

#include <optional>
#include <utility>
#include <vector>

#include "store/chunks.h"
#include "store/jobs.h"
#include "store/values.h"
#include "wire/pieces.h"

namespace understudy::store {
namespace {

// Reads the chunk at `key` and moves that on.
absl::StatusOr<v1::JobEvent> ReadEvent(Connection& sql, std::optional<ChunkKey>& key) {
  const ChunkKey here = key.value();
  // Read each time, since a job deleted meanwhile must give an error and not a shorter result.
  const absl::StatusOr<v1::JobResult> head = GetResultHead(sql, here.job);
  if (!head.ok()) return head.status();
  auto event = Parse<v1::JobEvent>(GetChunk(sql, here).value_or(""));
  if (here.part == 0 && here.number == 0) event.mutable_result()->MergeFrom(*head);
  key = NextChunk(sql, here);
  return event;
}

}  // namespace

absl::Status StreamResult(Database& database, int64_t job, v1::ResultView view,
                          absl::FunctionRef<bool(v1::JobEvent event, bool last)> send) {
  wire::PieceJoiner joiner;
  for (std::optional key = ChunkKey{.job = job, .role = ChunkRole::kResult}; key;) {
    absl::StatusOr<v1::JobEvent> stored = database.Read([&](Connection& sql) { return ReadEvent(sql, key); });
    if (!stored.ok()) return stored.status();
    std::vector<v1::JobEvent> events;
    if (view != v1::SUMMARY) {
      events.push_back(*std::move(stored));
    } else if (std::optional<v1::JobResult> piece = joiner.Add(*std::move(stored))) {
      wire::DropArrays(*piece);
      wire::SplitResult(*std::move(piece), [&](v1::JobEvent event) { events.push_back(std::move(event)); });
    }
    for (v1::JobEvent& event : events) {
      const bool last = !key && &event == &events.back();
      if (!send(std::move(event), last)) return absl::CancelledError("the reader went away");
    }
  }
  return absl::OkStatus();
}

absl::Status StreamPieces(Database& database, int64_t job, v1::ResultView view,
                          absl::FunctionRef<bool(const v1::JobResult&)> take) {
  wire::PieceJoiner joiner;
  return StreamResult(database, job, view, [&](v1::JobEvent event, bool) {
    const std::optional<v1::JobResult> piece = joiner.Add(std::move(event));
    return !piece || take(*piece);
  });
}

absl::StatusOr<FinishedJob> ReadFinishedJob(Database& database, int64_t job, v1::ResultView view) {
  FinishedJob finished;
  const absl::Status status = StreamPieces(database, job, view, [&](const v1::JobResult& piece) {
    finished.result.MergeFrom(piece);
    return true;
  });
  if (!status.ok()) return status;
  absl::StatusOr<v1::Job> row = database.Read([&](Connection& sql) { return GetJobWithRequest(sql, job); });
  if (!row.ok()) return row.status();
  finished.job = *std::move(row);
  return finished;
}

}  // namespace understudy::store
