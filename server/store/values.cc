#include "store/values.h"

#include <absl/time/clock.h>
#include <google/protobuf/util/time_util.h>
#include <openssl/sha.h>

namespace understudy::store {

std::string Digest(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

int64_t Now() { return absl::ToUnixMicros(absl::Now()); }

google::protobuf::Timestamp ToTimestamp(int64_t microseconds) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(microseconds);
}

}  // namespace understudy::store
