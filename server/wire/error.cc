#include "wire/error.h"

#include <absl/strings/cord.h>

#include "wire/common.h"

namespace understudy::wire {
namespace {

constexpr const char* kInfoPayload = "type.googleapis.com/google.rpc.ErrorInfo";
constexpr size_t kLongestMessage = 1200;
constexpr size_t kLongestValue = 256;

void AddPlace(const Place& place, v1::Error::Info& info) {
  auto& metadata = *info.mutable_metadata();
  if (!place.file.empty()) metadata["file"] = Abridged(place.file, kLongestValue);
  if (place.line > 0) metadata["line"] = std::to_string(place.line);
  if (!place.key.empty()) metadata["key"] = Abridged(place.key, kLongestValue);
}

absl::Status WithInfo(absl::StatusCode code, const std::string& message, const v1::Error::Info& info) {
  absl::Status status(code, message);
  status.SetPayload(kInfoPayload, absl::Cord(info.SerializeAsString()));
  return status;
}

}  // namespace

absl::Status Failure(absl::StatusCode code, std::string_view reason, std::string_view message,
                     const std::map<std::string, std::string>& metadata) {
  v1::Error::Info info;
  info.set_reason(std::string(reason));
  for (const auto& [key, value] : metadata) (*info.mutable_metadata())[key] = Abridged(value, kLongestValue);
  return WithInfo(code, std::string(message), info);
}

absl::Status AtPlace(const absl::Status& status, const Place& place) {
  v1::Error::Info info = ToWire(status).details(0).info();
  AddPlace(place, info);
  return WithInfo(status.code(), ToString(place) + ": " + std::string(status.message()), info);
}

v1::Error ToWire(const absl::Status& status) {
  v1::Error error;
  error.set_code(static_cast<int>(status.code()));
  error.set_message(Abridged(std::string(status.message()), kLongestMessage));
  v1::Error::Detail& detail = *error.add_details();
  detail.set_type_url(kInfoPayload);
  v1::Error::Info& info = *detail.mutable_info();
  if (const auto payload = status.GetPayload(kInfoPayload)) {
    info.ParseFromString(std::string(*payload));
  } else if (const auto place = PlaceOf(status)) {
    info.set_reason("INVALID_INPUT");
    AddPlace(*place, info);
  } else {
    info.set_reason(absl::IsInvalidArgument(status) ? "INVALID_INPUT" : absl::StatusCodeToString(status.code()));
  }
  info.set_domain("understudy");
  return error;
}

}  // namespace understudy::wire
