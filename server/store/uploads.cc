#include "store/uploads.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <memory>

#include "store/blobs.h"
#include "store/values.h"

namespace understudy::store {
namespace {

constexpr size_t kChunkBytes = 2 << 20;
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

absl::StatusOr<v1::Upload> Fill(Database& database, absl::FunctionRef<absl::StatusOr<bool>(std::string&)> receive,
                                int64_t& blob) {
  v1::Upload upload;
  Hash hash;
  std::string pending;
  for (bool ended = false; !ended;) {
    const absl::StatusOr<bool> more = receive(pending);
    if (!more.ok()) return more.status();
    ended = !*more;
    if (!ended && pending.size() < kChunkBytes) continue;
    upload.set_size(upload.size() + std::ssize(pending));
    if (upload.size() > kLargestUpload) {
      return wire::Failure(absl::StatusCode::kResourceExhausted, "UPLOAD_TOO_LARGE",
                           fmt::format("the file is larger than the limit of {} GiB", kLargestUpload >> 30));
    }
    hash.Add(pending);
    if (ended) upload.set_id(hash.Finish());
    const absl::StatusOr<int64_t> written = database.Write([&](Connection& sql) -> absl::StatusOr<int64_t> {
      const int64_t id = blob != 0 ? blob : CreateBlob(sql, 0);
      KeepBlob(sql, id, Now() + kHour);
      absl::Status status = pending.empty() ? absl::OkStatus() : AppendToBlob(sql, id, pending);
      if (ended) status.Update(SealUpload(sql, id, upload.id()));
      return status.ok() ? absl::StatusOr<int64_t>(id) : status;
    });
    if (!written.ok()) return written.status();
    blob = *written;
    pending.clear();
  }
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
