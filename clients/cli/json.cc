#include "cli/json.h"

#include <fmt/compile.h>
#include <google/protobuf/util/time_util.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <span>

#include "cli/terminal.h"
#include "understudy/v1/common.pb.h"

namespace understudy::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kFlushBytes = 1 << 16;

// The alternatives of a oneof that were not chosen are left out.
std::vector<const FieldDescriptor*> ShownFields(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->real_containing_oneof() == nullptr || message.GetReflection()->HasField(message, field)) {
      fields.push_back(field);
    }
  }
  return fields;
}

}  // namespace

JsonObject& JsonObject::AddFields(const Message& message, const std::string& prefix) {
  for (const FieldDescriptor* field : ShownFields(message)) {
    const std::string name = keys_.contains(field->name()) ? prefix + "_" + field->name() : field->name();
    Key(name, keys_.empty());
    keys_.insert(name);
    WriteField(message, field);
  }
  return *this;
}

void JsonObject::Print() {
  Put("}\n");
  Flush();
}

void JsonObject::Flush() {
  std::fwrite(text_.data(), 1, text_.size(), stdout);
  text_.clear();
}

void JsonObject::Key(const std::string& name, bool first) {
  if (text_.size() > kFlushBytes) Flush();
  if (!first) Put(",");
  Write(name);
  Put(":");
}

void JsonObject::Write(double number) {
  if (!std::isfinite(number)) return Put("null");
  std::array<char, 32> digits;
  text_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

void JsonObject::Write(const std::string& text) {
  const std::string valid = ValidUtf8(text);
  text_.push_back('"');
  for (size_t i = 0; i < valid.size(); ++i) {
    const bool high_control = valid[i] == '\xc2' && (valid[i + 1] & 0xe0) == 0x80;  // U+0080 to U+009F.
    const auto byte = static_cast<unsigned char>(valid[high_control ? ++i : i]);
    if (byte == '\n') {
      Put("\\n");
    } else if (high_control || byte < ' ' || byte == 0x7f) {
      Put(fmt::format("\\u{:04x}", byte));
    } else {
      if (byte == '"' || byte == '\\') text_.push_back('\\');
      text_.push_back(valid[i]);
    }
  }
  text_.push_back('"');
}

// NOLINTBEGIN(misc-no-recursion): as deep as the API's messages.
void JsonObject::Write(const Message& message) {
  if (const auto* matrix = dynamic_cast<const v1::Matrix*>(&message)) {
    std::vector<std::span<const double>> rows(matrix->rows());
    const size_t columns = matrix->columns();
    for (size_t row = 0; row < rows.size(); ++row) rows[row] = {matrix->values().data() + row * columns, columns};
    return Write(rows);
  }
  if (const auto* time = dynamic_cast<const google::protobuf::Timestamp*>(&message)) {
    return Write(google::protobuf::util::TimeUtil::ToString(*time));
  }
  Put("{");
  bool first = true;
  for (const FieldDescriptor* field : ShownFields(message)) {
    Key(field->name(), std::exchange(first, false));
    WriteField(message, field);
  }
  Put("}");
}

void JsonObject::WriteField(const Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (!field->is_repeated()) {
    return field->has_presence() && !reflection.HasField(message, field) ? Put("null")
                                                                         : WriteElement(message, field, -1);
  }
  Put(field->is_map() ? "{" : "[");
  for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
    if (i > 0) Put(",");
    if (field->is_map()) {  // The API's maps have strings for keys.
      const Message& entry = reflection.GetRepeatedMessage(message, field, i);
      WriteElement(entry, field->message_type()->map_key(), -1);
      Put(":");
      WriteElement(entry, field->message_type()->map_value(), -1);
    } else {
      WriteElement(message, field, i);
    }
  }
  Put(field->is_map() ? "}" : "]");
}

// `index` is -1 for a field that is not repeated.
void JsonObject::WriteElement(const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
#define UNDERSTUDY_GET(Type) \
  (index < 0 ? reflection.Get##Type(message, field) : reflection.GetRepeated##Type(message, field, index))
  // clang-format off
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32: return Write(UNDERSTUDY_GET(Int32));
    case FieldDescriptor::CPPTYPE_INT64: return Write(UNDERSTUDY_GET(Int64));
    case FieldDescriptor::CPPTYPE_UINT32: return Write(UNDERSTUDY_GET(UInt32));
    case FieldDescriptor::CPPTYPE_UINT64: return Write(UNDERSTUDY_GET(UInt64));
    case FieldDescriptor::CPPTYPE_DOUBLE: return Write(UNDERSTUDY_GET(Double));
    case FieldDescriptor::CPPTYPE_FLOAT: return Write(UNDERSTUDY_GET(Float));
    case FieldDescriptor::CPPTYPE_BOOL: return Write(UNDERSTUDY_GET(Bool));
    case FieldDescriptor::CPPTYPE_ENUM: return Write(UNDERSTUDY_GET(Enum)->name());
    case FieldDescriptor::CPPTYPE_STRING: return Write(UNDERSTUDY_GET(String));
    case FieldDescriptor::CPPTYPE_MESSAGE: return Write(UNDERSTUDY_GET(Message));
  }
    // clang-format on
#undef UNDERSTUDY_GET
}
// NOLINTEND(misc-no-recursion)

}  // namespace understudy::cli
