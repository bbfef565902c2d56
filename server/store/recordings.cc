#include "store/recordings.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "store/blobs.h"
#include "store/values.h"
#include "wire/common.h"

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

absl::Status NotFound(Connection& sql, const std::string& name) {
  std::vector<std::string> names;
  for (auto& [other] : sql.Rows<std::string>("SELECT name FROM recordings LIMIT ?", {kMostSuggested})) {
    names.push_back(std::move(other));
  }
  return wire::Failure(absl::StatusCode::kNotFound, "RECORDING_NOT_FOUND",
                       fmt::format("no recording is called '{}'{}", name, Suggestion(name, names)),
                       {{"recording", name}});
}

bool Unname(Connection& sql, const std::string& name) {
  KeepBlob(sql, BlobOf(sql, name), 0);
  return sql.Execute("DELETE FROM recordings WHERE name = ?", {name}) > 0;
}

}  // namespace

absl::Status CheckRecordingName(Connection& sql, const v1::RecordingName& name) {
  const std::string& text = name.name();
  if (text.empty() || text.size() > kLongestName || text.front() == '-' || !std::ranges::all_of(text, IsAllowed)) {
    return BadInput({.key = "--name"},
                    fmt::format("'{}' is not a name of up to {} letters, digits, '-' and '_'", text, kLongestName));
  }
  const bool may_be_taken =
      name.if_taken() == v1::RecordingName::REPLACE || name.if_taken() == v1::RecordingName::NUMBER;
  if (may_be_taken || BlobOf(sql, text) == 0) return absl::OkStatus();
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
  return AddRecordingOf(sql, std::get<0>(sql.Rows<std::string>("SELECT owner FROM jobs WHERE id = ?", {job}).at(0)),
                        job, blob, name);
}

absl::StatusOr<v1::Recording> AddRecordingOf(Connection& sql, const std::string& owner, int64_t job, int64_t blob,
                                             const v1::RecordingName& name) {
  if (absl::Status allowed = CheckRecordingName(sql, name); !allowed.ok()) return allowed;
  const absl::StatusOr<std::string> first = GetBlobChunk(sql, blob, 0);
  if (!first.ok()) return first.status();
  if (name.if_taken() == v1::RecordingName::REPLACE) Unname(sql, name.name());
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
  return recording;
}

absl::StatusOr<v1::Recording> GetRecording(Database& database, const std::string& name) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<v1::Recording> {
    const auto row = sql.Row<std::string>("SELECT message FROM recordings WHERE name = ?", {name});
    if (!row) return NotFound(sql, name);
    return Parse<v1::Recording>(std::get<0>(*row));
  });
}

absl::StatusOr<std::vector<v1::Recording>> ListRecordings(Database& database, const std::string& after, int limit) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Recording>> {
    std::vector<v1::Recording> recordings;
    for (const auto& [message] :
         sql.Rows<std::string>("SELECT message FROM recordings WHERE name > ? ORDER BY name LIMIT ?", {after, limit})) {
      recordings.push_back(Parse<v1::Recording>(message));
    }
    return recordings;
  });
}

absl::Status DeleteRecording(Database& database, const std::string& name) {
  return database.Write([&](Connection& sql) { return Unname(sql, name) ? absl::OkStatus() : NotFound(sql, name); });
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
