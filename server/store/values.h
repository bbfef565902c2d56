// Digests, times and messages as columns hold them.
#pragma once

#include <google/protobuf/timestamp.pb.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "store/connection.h"
#include "wire/error.h"

namespace understudy::store {

// SHA-256, as 32 bytes.
std::string Digest(std::string_view bytes);

// Microseconds since 1970.
int64_t Now();
google::protobuf::Timestamp ToTimestamp(int64_t microseconds);

// Within a transaction, which fails if the bytes are damaged.
template <class Message>
Message Parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) {
    throw StorageError{wire::Failure(absl::StatusCode::kDataLoss, "STORAGE_DAMAGED", "a stored record is damaged")};
  }
  return message;
}

}  // namespace understudy::store
