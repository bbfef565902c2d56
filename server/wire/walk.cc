#include "wire/walk.h"

namespace understudy::wire {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void Walk(Message& root, absl::FunctionRef<bool(Message&)> visit) {
  if (!visit(root)) return;
  const google::protobuf::Reflection& reflection = *root.GetReflection();
  for (const FieldDescriptor* field : MessageFields(root)) {
    if (!field->is_repeated()) {
      Walk(*reflection.MutableMessage(&root, field), visit);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(root, field); ++i) {
      Walk(*reflection.MutableRepeatedMessage(&root, field, i), visit);
    }
  }
}

std::vector<const FieldDescriptor*> MessageFields(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::erase_if(fields, [](const FieldDescriptor* field) { return !field->message_type() || field->is_map(); });
  return fields;
}

}  // namespace understudy::wire
