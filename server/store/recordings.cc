#include "store/recordings.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "store/audit.h"
#include "store/blobs.h"
#include "store/caller.h"
#include "store/jobs.h"
#include "store/provenance.h"
#include "store/restrictions.h"
#include "store/values.h"
#include "wire/common.h"
#include "wire/recording.h"

namespace understudy::store {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kLongestDefaultName = 80;
constexpr int64_t kMostSuggested = 1000;

bool IsAllowed(char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || c == '-' || c == '_'; }

// Zero when no recording has the name.
int64_t BlobOf(Connection& sql, const std::string& name) {
  return sql.Number("SELECT COALESCE(MAX(blob), 0) FROM recordings WHERE name = ?", {name});
}

absl::Status NotFound(Connection& sql, const std::string& name, const std::string& reader) {
  std::vector<std::string> names;
  for (auto& [other] : sql.Rows<std::string>(
           fmt::format("SELECT name FROM recordings WHERE {} LIMIT ?", RecordingIsOpen()), {reader, kMostSuggested})) {
    names.push_back(std::move(other));
  }
  return wire::Failure(absl::StatusCode::kNotFound, "RECORDING_NOT_FOUND",
                       fmt::format("no recording is called '{}'{}", name, Suggestion(name, names)),
                       {{"recording", name}});
}

absl::StatusOr<v1::Recording> FindRecording(Connection& sql, const std::string& name, const std::string& reader) {
  const auto row = sql.Row<std::string>(
      fmt::format("SELECT message FROM recordings WHERE name = ? AND {}", RecordingIsOpen()), {name, reader});
  if (!row) return NotFound(sql, name, reader);
  return Parse<v1::Recording>(std::get<0>(*row));
}

// Whether the actor may delete or replace it, if there is one.
absl::Status CheckRemovable(Connection& sql, const std::string& name, const std::string& actor) {
  const auto row = sql.Row<int64_t, std::string>("SELECT blob, owner FROM recordings WHERE name = ?", {name});
  if (!row) return absl::OkStatus();
  const auto& [blob, owner] = *row;
  const absl::Status status = CheckNotOfTrial(sql, blob, name);
  return status.ok() ? CheckOwner(sql, actor, owner, fmt::format("the recording '{}'", name)) : status;
}

void Unname(Connection& sql, const std::string& name, const std::string& actor) {
  KeepBlob(sql, BlobOf(sql, name), 0);
  if (sql.Execute("DELETE FROM recordings WHERE name = ?", {name}) > 0)
    Audit(sql, actor, "delete", "recording " + name);
}

// `job` is 0 for a blob that no job made.
absl::StatusOr<v1::Recording> AddRecordingOf(Connection& sql, const std::string& owner, int64_t job, int64_t blob,
                                             const v1::RecordingName& name) {
  if (absl::Status allowed = CheckRecordingName(sql, name, owner); !allowed.ok()) return allowed;
  const absl::StatusOr<std::string> first = GetBlobChunk(sql, blob, 0);
  if (!first.ok()) return first.status();
  if (name.if_taken() == v1::RecordingName::REPLACE) Unname(sql, name.name(), owner);
  v1::Recording recording;
  recording.set_name(name.name());
  for (int number = 2; BlobOf(sql, recording.name()) != 0; ++number) {
    recording.set_name(fmt::format("{}-{}", name.name(), number));
  }
  recording.set_id(blob);
  recording.set_owner(owner);
  *recording.mutable_create_time() = ToTimestamp(Now());
  recording.set_job(job);
  recording.set_size(BlobSize(sql, blob));
  *recording.mutable_summary() = Parse<v1::RecordingPiece>(*first).summary();
  KeepBlob(sql, blob, kForEver);
  sql.Execute("INSERT INTO recordings (name, blob, owner, message) VALUES (?, ?, ?, ?)",
              {recording.name(), blob, recording.owner(), Bytes{recording.SerializeAsString()}});
  NoteJobStores(sql, job, blob);
  return recording;
}

}  // namespace

absl::Status CheckName(const std::string& text) {
  if (text.empty() || text.size() > kLongestName || text.front() == '-' || !std::ranges::all_of(text, IsAllowed)) {
    return BadInput({.key = "--name"},
                    fmt::format("'{}' is not a name of up to {} letters, digits, '-' and '_'", text, kLongestName));
  }
  return absl::OkStatus();
}

absl::Status CheckRecordingName(Connection& sql, const v1::RecordingName& name, const std::string& actor) {
  const std::string& text = name.name();
  if (absl::Status status = CheckName(text); !status.ok()) return status;
  if (name.if_taken() == v1::RecordingName::REPLACE) return CheckRemovable(sql, text, actor);
  if (name.if_taken() == v1::RecordingName::NUMBER || BlobOf(sql, text) == 0) return absl::OkStatus();
  return wire::Failure(absl::StatusCode::kAlreadyExists, "RECORDING_EXISTS",
                       fmt::format("a recording is called '{}' already; choose another name, or give --replace", text),
                       {{"recording", text}});
}

std::string RecordingNameFor(const std::string& file) {
  std::string name = wire::Abridged(std::filesystem::path(file).stem().string(), kLongestDefaultName);
  std::ranges::replace_if(name, std::not_fn(IsAllowed), '-');
  name.erase(0, name.find_first_not_of('-'));
  return name.empty() ? "recording" : name;
}

absl::StatusOr<v1::Recording> AddRecording(Connection& sql, int64_t job, int64_t blob, const v1::RecordingName& name) {
  return AddRecordingOf(sql, OwnerOfJob(sql, job), job, blob, name);
}

std::vector<std::string> ChunksOf(const recording::Imported& made) {
  std::vector<std::string> chunks;
  wire::SplitRecording(made.recording, made.summary,
                       [&](const v1::RecordingPiece& piece) { chunks.push_back(piece.SerializeAsString()); });
  return chunks;
}

absl::StatusOr<v1::Recording> StoreRecording(Connection& sql, const std::string& owner,
                                             const std::vector<std::string>& chunks, const v1::RecordingName& name) {
  const int64_t blob = CreateBlob(sql, kForEver);
  for (const std::string& chunk : chunks) {
    if (absl::Status status = AppendToBlob(sql, blob, chunk); !status.ok()) return status;
  }
  return AddRecordingOf(sql, owner, 0, blob, name);
}

bool IsStored(Connection& sql, const v1::Recording& recording) {
  return sql.Number("SELECT COUNT(*) FROM recordings WHERE blob = ? AND message = ?",
                    {recording.id(), Bytes{recording.SerializeAsString()}}) > 0;
}

absl::StatusOr<v1::Recording> GetRecording(Database& database, const std::string& name, const std::string& reader) {
  return database.Read([&](Connection& sql) { return FindRecording(sql, name, reader); });
}

absl::StatusOr<std::vector<v1::Recording>> ListRecordings(Database& database, const std::string& after, int limit,
                                                          const std::string& reader) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Recording>> {
    std::vector<v1::Recording> recordings;
    for (const auto& [message] :
         sql.Rows<std::string>(fmt::format("SELECT message FROM recordings WHERE name > ? AND {} ORDER BY name LIMIT ?",
                                           RecordingIsOpen()),
                               {after, reader, limit})) {
      recordings.push_back(Parse<v1::Recording>(message));
    }
    return recordings;
  });
}

absl::Status DeleteRecording(Database& database, const std::string& name, const std::string& reader) {
  return database.Write([&](Connection& sql) {
    const absl::StatusOr<v1::Recording> recording = FindRecording(sql, name, reader);
    absl::Status status = recording.ok() ? CheckRemovable(sql, name, reader) : recording.status();
    if (status.ok()) Unname(sql, name, reader);
    return status;
  });
}

absl::Status StreamRecording(Database& database, int64_t id, absl::FunctionRef<bool(const v1::RecordingPiece&)> send) {
  for (int64_t number = 0;; ++number) {
    const auto piece = database.Read([&](Connection& sql) -> absl::StatusOr<std::optional<v1::RecordingPiece>> {
      const absl::StatusOr<std::string> chunk = GetBlobChunk(sql, id, number);
      if (!chunk.ok()) return chunk.status();
      return chunk->empty() ? std::nullopt : std::optional(Parse<v1::RecordingPiece>(*chunk));
    });
    if (!piece.ok() || !*piece) return piece.status();
    if (!send(**piece)) return absl::CancelledError("the reader went away");
  }
}

}  // namespace understudy::store
