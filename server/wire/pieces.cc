#include "wire/pieces.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "wire/walk.h"

namespace understudy::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// An element of `result.section.field`.
struct Element {
  const FieldDescriptor* section;
  const FieldDescriptor* field;
  std::unique_ptr<Message> message;
};

std::vector<Element> TakeElements(v1::JobResult& result) {
  std::vector<Element> elements;
  for (const FieldDescriptor* section : MessageFields(result)) {
    Message& parent = *v1::JobResult::GetReflection()->MutableMessage(&result, section);
    const google::protobuf::Reflection& reflection = *parent.GetReflection();
    for (const FieldDescriptor* field : MessageFields(parent)) {
      if (!field->is_repeated()) continue;
      const int count = reflection.FieldSize(parent, field);
      for (int i = 0; i < count; ++i) {
        elements.push_back({section, field, std::unique_ptr<Message>(reflection.ReleaseLast(&parent, field))});
      }
      std::reverse(elements.end() - count, elements.end());
    }
  }
  return elements;
}

void EmitPiece(v1::JobResult piece, absl::FunctionRef<void(v1::JobEvent)> emit) {
  if (piece.ByteSizeLong() <= 3 * kPieceBytes) {
    v1::JobEvent event;
    *event.mutable_result() = std::move(piece);
    emit(std::move(event));
    return;
  }
  const std::string bytes = piece.SerializeAsString();
  for (size_t offset = 0; offset < bytes.size(); offset += kPieceBytes) {
    v1::JobEvent event;
    event.set_fragment(bytes.substr(offset, kPieceBytes));
    event.set_last_fragment(offset + kPieceBytes >= bytes.size());
    emit(std::move(event));
  }
}

}  // namespace

void SplitResult(v1::JobResult result, absl::FunctionRef<void(v1::JobEvent)> emit) {
  if (result.ByteSizeLong() > kPieceBytes) {
    std::vector<Element> elements = TakeElements(result);
    size_t size = result.ByteSizeLong();
    for (Element& element : elements) {
      const size_t added = element.message->ByteSizeLong();
      if (size + added > kPieceBytes) {
        EmitPiece(std::exchange(result, {}), emit);
        size = 0;
      }
      Message& parent = *v1::JobResult::GetReflection()->MutableMessage(&result, element.section);
      parent.GetReflection()->AddAllocatedMessage(&parent, element.field, element.message.release());
      size += added;
    }
  }
  EmitPiece(std::move(result), emit);
}

std::optional<v1::JobResult> PieceJoiner::Add(v1::JobEvent event) {
  if (event.has_result()) return std::move(*event.mutable_result());
  pending_ += event.fragment();
  if (!event.last_fragment()) return std::nullopt;
  v1::JobResult piece;
  piece.ParseFromString(std::exchange(pending_, {}));
  return piece;
}

void DropArrays(v1::JobResult& result) {
  Walk(result, [](Message& message) {
    for (const FieldDescriptor* field : MessageFields(message)) {
      const google::protobuf::Descriptor* type = field->message_type();
      if (type == v1::Matrix::descriptor() || type == v1::FeedbackTable::descriptor()) {
        message.GetReflection()->ClearField(&message, field);
      }
    }
    return true;
  });
}

}  // namespace understudy::wire
