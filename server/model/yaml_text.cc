#include "model/yaml_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace understudy::model {
namespace {

std::string ChildText(const YamlTree& tree, int child) {
  const bool keyed = tree[tree[child].parent].kind == YamlValue::Kind::kMap;
  return (keyed ? YamlScalar(tree[child].key) + ": " : "") + YamlLine(tree, child);
}

}  // namespace

std::string YamlScalar(std::string_view text) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || std::string_view("_.+-*/^() ").find(c) != -1; };
  if (!text.empty() && std::ranges::all_of(text, is_plain) && text != "-" && !text.starts_with("- ") &&
      text.front() != '*' && text.front() != ' ' && text.back() != ' ' &&
      absl::AsciiStrToLower(std::string(text)) != "null") {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char c : text) {
    quoted += c == '"' || c == '\\' || absl::ascii_iscntrl(c) ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return quoted + '"';
}

std::string YamlLine(const YamlTree& tree, int index) {
  const YamlValue& value = tree[index];
  if (value.kind == YamlValue::Kind::kScalar) return value.text.empty() && !value.quoted ? "~" : YamlScalar(value.text);
  std::vector<std::string> children;
  for (const int child : value.children) children.push_back(ChildText(tree, child));
  const std::string joined = fmt::to_string(fmt::join(children, ", "));
  return value.kind == YamlValue::Kind::kList ? fmt::format("[{}]", joined) : fmt::format("{{{}}}", joined);
}

std::string YamlEntry(const YamlTree& tree, int index) {
  const YamlValue& value = tree[index];
  if (value.children.empty()) return ChildText(tree, index) + "\n";
  std::string text = YamlScalar(value.key) + ":\n";
  for (const int child : value.children) {
    text += fmt::format("  {}{}\n", value.kind == YamlValue::Kind::kList ? "- " : "", ChildText(tree, child));
  }
  return text;
}

std::vector<size_t> CharacterOffsets(const std::string& text) {
  std::vector<size_t> offsets;
  for (size_t i = absl::StartsWith(text, "\ufeff") ? 3 : 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80) offsets.push_back(i);
  }
  offsets.push_back(text.size());
  return offsets;
}

std::string Edited(std::string text, std::vector<YamlEdit> edits) {
  std::ranges::sort(edits, std::greater(), &YamlEdit::begin);
  for (const YamlEdit& edit : edits) text.replace(edit.begin, edit.end - edit.begin, edit.text);
  return text;
}

}  // namespace understudy::model
