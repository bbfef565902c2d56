#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>

namespace understudy::wire {

// Calls `visit` on `root` and then, in the order of the fields, on every message that is set below it, except in maps.
// `visit` may change the message that it is given, and returns whether to go on into it.
void Walk(google::protobuf::Message& root, absl::FunctionRef<bool(google::protobuf::Message&)> visit);

// The fields of `message` that are set and hold messages, except maps.
std::vector<const google::protobuf::FieldDescriptor*> MessageFields(const google::protobuf::Message& message);

}  // namespace understudy::wire
