#include "store/blobs.h"

#include <utility>

#include "store/provenance.h"
#include "store/values.h"
#include "understudy/v1/jobs.pb.h"

namespace understudy::store {
namespace {

absl::Status Gone() {
  return wire::Failure(absl::StatusCode::kNotFound, "RECORDING_NOT_FOUND", "the recording or upload has been deleted");
}

bool Exists(Connection& sql, int64_t blob) {
  return sql.Number("SELECT COUNT(*) FROM blobs WHERE id = ? AND erasing = 0", {blob}) > 0;
}

}  // namespace

int64_t CreateBlob(Connection& sql, int64_t keep_until) {
  return sql.Number("INSERT INTO blobs (keep_until) VALUES (?) RETURNING id", {keep_until});
}

void KeepBlob(Connection& sql, int64_t blob, int64_t until) {
  sql.Execute("UPDATE blobs SET keep_until = ? WHERE id = ? AND erasing = 0", {until, blob});
}

absl::Status AppendToBlob(Connection& sql, int64_t blob, std::string_view data) {
  const auto row = sql.Row<int64_t>(
      "UPDATE blobs SET chunks = chunks + 1, size = size + ? WHERE id = ? AND erasing = 0 RETURNING chunks - 1",
      {std::ssize(data), blob});
  if (!row) return Gone();
  sql.Execute("INSERT INTO blob_chunks (blob, number, data) VALUES (?, ?, ?)", {blob, std::get<0>(*row), Bytes{data}});
  return absl::OkStatus();
}

absl::Status SealUpload(Connection& sql, int64_t blob, const std::string& digest) {
  const int64_t sealed = sql.Execute("UPDATE blobs SET digest = ? WHERE id = ? AND erasing = 0", {digest, blob});
  return sealed > 0 ? absl::OkStatus() : Gone();
}

absl::StatusOr<std::string> GetBlobChunk(Connection& sql, int64_t blob, int64_t number) {
  if (!Exists(sql, blob)) return Gone();
  auto row = sql.Row<std::string>("SELECT data FROM blob_chunks WHERE blob = ? AND number = ?", {blob, number});
  return row ? std::get<0>(std::move(*row)) : "";
}

void UseBlob(Connection& sql, int64_t job, int64_t blob) {
  if (!Exists(sql, blob)) return;
  sql.Execute("INSERT INTO blob_uses (blob, job) VALUES (?, ?) ON CONFLICT DO NOTHING", {blob, job});
  sql.Execute("UPDATE blobs SET keep_until = 0 WHERE id = ? AND digest <> ''", {blob});
  NoteJobReads(sql, job, blob);
}

absl::StatusOr<BlobInfo> FindUpload(Connection& sql, const std::string& digest) {
  const auto row = sql.Row<int64_t, int64_t>(
      "SELECT id, size FROM blobs WHERE digest = ? AND digest <> '' AND erasing = 0 ORDER BY keep_until DESC LIMIT 1",
      {digest});
  if (row) return BlobInfo{std::get<0>(*row), std::get<1>(*row)};
  return wire::Failure(absl::StatusCode::kNotFound, "UPLOAD_NOT_FOUND",
                       "no such upload: each serves one job, within an hour, so upload the file again");
}

int64_t BlobSize(Connection& sql, int64_t blob) { return sql.Number("SELECT size FROM blobs WHERE id = ?", {blob}); }

bool EraseUnusedBlobChunk(Connection& sql) {
  const auto unused = sql.Row<int64_t>(
      "SELECT id FROM blobs WHERE keep_until < ? AND NOT EXISTS (SELECT 1 FROM blob_uses JOIN jobs ON jobs.id = job "
      "WHERE blob = blobs.id AND state IN (?, ?)) ORDER BY keep_until LIMIT 1",
      {Now(), v1::Job::QUEUED, v1::Job::RUNNING});
  if (!unused) return false;
  const int64_t blob = std::get<0>(*unused);
  const int64_t left =
      sql.Number("UPDATE blobs SET erasing = 1, chunks = chunks - 1 WHERE id = ? RETURNING chunks", {blob});
  sql.Execute("DELETE FROM blob_chunks WHERE blob = ? AND number = ?", {blob, left});
  if (left > 0) return true;
  sql.Execute("DELETE FROM blob_uses WHERE blob = ?", {blob});
  sql.Execute("DELETE FROM blobs WHERE id = ?", {blob});
  return true;
}

}  // namespace understudy::store
