// Messages of any type as JSON, and failures as HTTP has them.
#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

#include <string>

#include "understudy/v1/common.pb.h"

namespace understudy::api {

// Takes fields by either of their names, as in `page_size` and `pageSize`, and refuses unknown ones. Empty text is
// "{}".
absl::StatusOr<std::string> FromJson(const google::protobuf::Descriptor& type, const std::string& json);

// On one line, with the protos' own names, and with zeros and false included.
std::string ToJson(const google::protobuf::Descriptor& type, const std::string& bytes);

// {"call_error": ERROR}. No reply has such a field, so it can stand where one would.
std::string ErrorJson(const v1::Error& error);

// For a canonical gRPC code.
unsigned HttpStatus(int code);

}  // namespace understudy::api
