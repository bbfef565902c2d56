// JSON for --json. Unlike Protobuf's own mapping it keeps zeros and `false`, writes every number as a number, and
// writes a Matrix as an array of rows. NaN, infinities and what is unset are null.
#pragma once

#include <fmt/format.h>
#include <google/protobuf/message.h>

#include <concepts>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace understudy::cli {

// Goes to standard output as it grows, so nothing may fail between its first member and Print().
class JsonObject {
 public:
  JsonObject() { Put("{"); }

  // A number, bool, string or message, or a list or map of those.
  template <class T>
  JsonObject& Add(const std::string& name, const T& value) {
    Key(name, keys_.empty());
    keys_.insert(name);
    Write(value);
    return *this;
  }

  // Adds each field of `message` as a member. A name that is taken gets `prefix` and an underscore in front.
  JsonObject& AddFields(const google::protobuf::Message& message, const std::string& prefix = "");

  void Print();

 private:
  void Put(std::string_view text) { text_.append(text); }
  void Flush();
  void Key(const std::string& name, bool first);

  void Write(double number);
  void Write(std::integral auto number) { Put(fmt::to_string(number)); }  // Or a bool.
  void Write(const std::string& text);
  void Write(const google::protobuf::Message& message);
  void WriteField(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor* field);
  void WriteElement(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor* field,
                    int index);

  template <class T>
  void Write(const std::map<std::string, T>& map) {
    Put("{");
    for (const auto& [name, value] : map) {
      Key(name, name == map.begin()->first);
      Write(value);
    }
    Put("}");
  }

  template <class List>
    requires requires(const List& list) { list.begin(); }
  void Write(const List& list) {
    Put("[");
    bool first = true;
    for (const auto& value : list) {
      if (!std::exchange(first, false)) text_.push_back(',');
      Write(value);
    }
    Put("]");
  }

  fmt::memory_buffer text_;
  std::set<std::string> keys_;
};

}  // namespace understudy::cli
