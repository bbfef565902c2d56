#include "store/uploads.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <future>
#include <memory>

#include "store/blobs.h"
#include "store/values.h"

namespace understudy::store {
namespace {

constexpr size_t kChunkBytes = 2 << 20;
// Each commit waits for the disk, but a larger one would keep other writers waiting for too long.
constexpr size_t kBytesInCommit = 4 * kChunkBytes;
constexpr int64_t kHour = int64_t{3600} * 1'000'000;

class Hash {
 public:
  Hash() { EVP_DigestInit(context_.get(), EVP_sha256()); }

  void Add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }
  std::string Finish() {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    EVP_DigestFinal(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return absl::BytesToHexString(digest);
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

// Makes the blob if it is 0, and seals it if there is a digest.
absl::Status Append(Database& database, int64_t& blob, std::string_view bytes, const std::string& digest) {
  const absl::StatusOr<int64_t> written = database.WriteBulk([&](Connection& sql) -> absl::StatusOr<int64_t> {
    const int64_t id = blob != 0 ? blob : CreateBlob(sql, 0);
    KeepBlob(sql, id, Now() + kHour);
    absl::Status status;
    for (size_t from = 0; from < bytes.size() && status.ok(); from += kChunkBytes) {
      status = AppendToBlob(sql, id, bytes.substr(from, kChunkBytes));
    }
    if (!digest.empty()) status.Update(SealUpload(sql, id, digest));
    return status.ok() ? absl::StatusOr<int64_t>(id) : status;
  });
  if (written.ok()) blob = *written;
  return written.status();
}

// Receives and hashes on this thread, while another commits what came before.
absl::StatusOr<v1::Upload> Fill(Database& database, absl::FunctionRef<absl::StatusOr<bool>(std::string&)> receive,
                                int64_t& blob) {
  v1::Upload upload;
  Hash hash;
  std::string pending;
  std::string committing;
  std::future<absl::Status> commit;  // Waits for its thread when it is destroyed.
  while (true) {
    const size_t before = pending.size();
    const absl::StatusOr<bool> more = receive(pending);
    if (!more.ok()) return more.status();
    const bool ended = !*more;
    const std::string_view received = std::string_view(pending).substr(before);
    hash.Add(received);
    upload.set_size(upload.size() + std::ssize(received));
    if (upload.size() > kLargestUpload) {
      return wire::Failure(absl::StatusCode::kResourceExhausted, "UPLOAD_TOO_LARGE",
                           fmt::format("the file is larger than the limit of {} GiB", kLargestUpload >> 30));
    }
    if (!ended && pending.size() < (commit.valid() ? kBytesInCommit : kChunkBytes)) continue;
    if (absl::Status status = commit.valid() ? commit.get() : absl::OkStatus(); !status.ok()) return status;
    if (ended) break;
    committing.swap(pending);
    pending.clear();
    commit = std::async(std::launch::async, [&] { return Append(database, blob, committing, ""); });
  }
  upload.set_id(hash.Finish());
  if (absl::Status status = Append(database, blob, pending, upload.id()); !status.ok()) return status;
  return upload;
}

}  // namespace

absl::StatusOr<v1::Upload> StoreUpload(Database& database,
                                       absl::FunctionRef<absl::StatusOr<bool>(std::string&)> receive) {
  int64_t blob = 0;
  absl::StatusOr<v1::Upload> upload = Fill(database, receive, blob);
  if (upload.ok() || blob == 0) return upload;
  // Should this fail too, the hour will end it.
  const auto abandon = [&](Connection& sql) {
    KeepBlob(sql, blob, 0);
    return absl::OkStatus();
  };
  database.Write(abandon).IgnoreError();
  return upload;
}

}  // namespace understudy::store
