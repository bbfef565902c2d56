#include "model/yaml_tree.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <optional>

#include "model/limits.h"

namespace understudy::model {
namespace {

using Kind = YamlValue::Kind;

std::string Chars(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

int OpenParentheses(std::string_view text) {
  return static_cast<int>(std::ranges::count(text, '(') - std::ranges::count(text, ')'));
}

// Turns libyaml's events into a tree.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  const absl::Status& status() const { return status_; }
  YamlTree Take() { return std::move(tree_); }

  void Handle(const yaml_event_t& event) {
    line_ = static_cast<int>(event.start_mark.line) + 1;
    begin_ = static_cast<int>(event.start_mark.index);
    end_ = static_cast<int>(event.end_mark.index);
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return Scalar(event);
      case YAML_ALIAS_EVENT:
        return Alias(Chars(event.data.alias.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return Open(Kind::kList, Chars(event.data.sequence_start.anchor),
                    event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
      case YAML_MAPPING_START_EVENT:
        return Open(Kind::kMap, Chars(event.data.mapping_start.anchor),
                    event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close();
      default:
        return;
    }
  }

 private:
  struct Collection {
    int index = 0;
    bool flow = false;
    std::string anchor;
    std::optional<std::string> key;  // Waiting for its value.
    int key_line = 0;
    size_t key_start = 0;  // Positions in the file, in characters.
    size_t last_end = 0;
    int unclosed = 0;  // Parentheses that the last scalar left open.
  };

  void Fail(std::string_view cause, int index = -1) {
    status_.Update(BadInput({file_, line_, index < 0 ? "" : KeyPath(tree_, index)}, cause));
  }

  bool WantsKey() const { return !open_.empty() && tree_[open_.back().index].kind == Kind::kMap && !open_.back().key; }

  int Append(YamlValue value, int parent) {
    bytes_ += value.key.size() + value.text.size();
    if (tree_.size() >= kMaxYamlValues || bytes_ > kMaxFileBytes) {
      Fail(fmt::format("the file is over the limit of {} values or {} MiB, with any aliases expanded", kMaxYamlValues,
                       kMaxFileBytes >> 20));
    }
    const int index = static_cast<int>(tree_.size());
    value.parent = parent;
    tree_.push_back(std::move(value));
    if (parent >= 0) tree_[parent].children.push_back(index);
    return index;
  }

  // Adds a value where the text has got to.
  int Add(YamlValue value) {
    value.line = line_;
    value.begin = begin_;
    value.end = end_;
    if (open_.empty()) {
      if (!tree_.empty()) Fail("a second document starts here; put each in a file of its own");
      return Append(std::move(value), -1);
    }
    Collection& parent = open_.back();
    if (WantsKey()) Fail("a key must be plain text", parent.index);
    if (parent.key) value.line = parent.key_line;
    value.key_begin = static_cast<int>(parent.key_start);
    value.key = std::exchange(parent.key, std::nullopt).value_or("");
    parent.unclosed = 0;
    return Append(std::move(value), parent.index);
  }

  // Inside [] and {}, YAML ends an unquoted scalar at any comma, which cuts `max(a, b)` and `0,5` in two. This puts the
  // rest back, so that the first works and the second is refused as a decimal comma.
  bool Rejoin(const std::string& text, size_t start, size_t end) {
    Collection& parent = open_.back();
    const YamlValue& collection = tree_[parent.index];
    if (!parent.flow || collection.children.empty()) return false;
    YamlValue& last = tree_[collection.children.back()];
    const bool is_map = collection.kind == Kind::kMap;
    if (last.text.empty() || last.quoted || is_map != text.empty() || (is_map && parent.key->empty())) return false;
    const std::string& rest = is_map ? *parent.key : text;
    const bool touches = (is_map ? parent.key_start : start) == parent.last_end + 1;
    const bool decimal = is_map && touches && absl::ascii_isdigit(last.text.back()) && absl::ascii_isdigit(rest[0]);
    if (parent.unclosed <= 0 && !decimal) return false;
    last.text += (touches ? "," : ", ") + rest;
    parent.unclosed += OpenParentheses(rest);
    parent.last_end = is_map ? parent.key_start + rest.size() : end;
    last.end = static_cast<int>(parent.last_end);
    parent.key.reset();
    return true;
  }

  void Scalar(const yaml_event_t& event) {
    std::string text(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length);
    if (WantsKey()) {
      open_.back().key = std::move(text);
      open_.back().key_line = line_;
      open_.back().key_start = event.start_mark.index;
      return;
    }
    if (open_.empty() ? text.empty() : Rejoin(text, event.start_mark.index, event.end_mark.index)) return;
    const int index = Add({.quoted = event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE, .text = std::move(text)});
    if (event.data.scalar.anchor != nullptr) anchors_[Chars(event.data.scalar.anchor)] = index;
    if (open_.empty()) return;
    open_.back().last_end = event.end_mark.index;
    open_.back().unclosed = OpenParentheses(tree_[index].text);
  }

  void Alias(const std::string& name) {
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) return Fail(fmt::format("'*{0}' needs a complete '&{0}' before it", name));
    const YamlValue& original = tree_[anchor->second];
    const int copy = Add({.kind = original.kind, .quoted = original.quoted, .text = original.text});
    CopyChildren(anchor->second, copy, open_.size());
  }

  void CopyChildren(int from, int to, size_t depth) {  // NOLINT(misc-no-recursion): the depth is bounded.
    if (depth > kMaxYamlDepth) return TooDeep();
    for (size_t i = 0; i < tree_[from].children.size() && status_.ok(); ++i) {
      const int child = tree_[from].children[i];
      YamlValue copy = tree_[child];
      copy.children.clear();
      CopyChildren(child, Append(std::move(copy), to), depth + 1);
    }
  }

  void TooDeep() { Fail(fmt::format("lists and maps are nested deeper than the limit of {}", kMaxYamlDepth)); }

  void Open(Kind kind, std::string anchor, bool flow) {
    if (open_.size() >= kMaxYamlDepth) return TooDeep();
    open_.push_back({.index = Add({.kind = kind}), .flow = flow, .anchor = std::move(anchor)});
  }

  void Close() {
    const Collection& closed = open_.back();
    YamlValue& value = tree_[closed.index];
    value.end = closed.flow || value.children.empty() ? end_ : tree_[value.children.back()].end;
    if (tree_[closed.index].kind == Kind::kMap) CloseMap(closed.index);
    if (!closed.anchor.empty()) anchors_[closed.anchor] = closed.index;
    open_.pop_back();
  }

  // Refuses a repeated key, and replaces the key << by those entries of its maps that this one lacks.
  void CloseMap(int map) {
    std::vector<int>& children = tree_[map].children;
    lines_.clear();
    int merged = -1;
    for (const int child : children) {
      const auto [first, added] = lines_.try_emplace(tree_[child].key, tree_[child].line);
      if (!added) {
        line_ = tree_[child].line;
        return Fail(fmt::format("this key is already given on line {}", first->second), child);
      }
      if (tree_[child].key == "<<") merged = child;
    }
    if (merged < 0) return;
    std::erase(children, merged);
    for (const int source : tree_[merged].kind == Kind::kList ? tree_[merged].children : std::vector{merged}) {
      if (tree_[source].kind != Kind::kMap) return Fail("'<<' merges a map, or a list of maps", map);
      for (const int entry : tree_[source].children) {
        if (!lines_.try_emplace(tree_[entry].key, 0).second) continue;
        tree_[entry].parent = map;
        children.push_back(entry);
      }
    }
  }

  std::string file_;
  YamlTree tree_;
  std::vector<Collection> open_;
  absl::flat_hash_map<std::string, int> anchors_;
  absl::flat_hash_map<std::string_view, int> lines_;  // Of one map's keys; a member only to keep its memory.
  size_t bytes_ = 0;
  int line_ = 0;  // Of the event in hand, as are the next two.
  int begin_ = 0;
  int end_ = 0;
  absl::Status status_;
};

absl::Status SyntaxError(const yaml_parser_t& parser, const std::string& file, std::string_view text) {
  const std::string_view problem = parser.problem == nullptr ? "out of memory" : parser.problem;
  if (parser.error == YAML_READER_ERROR) {
    const int line = 1 + static_cast<int>(std::ranges::count(text.substr(0, parser.problem_offset), '\n'));
    return BadInput({file, line}, fmt::format("this is not UTF-8 text ({}); save the file as UTF-8", problem));
  }
  std::string cause = fmt::format("not valid YAML at column {}: {}", parser.problem_mark.column + 1, problem);
  if (parser.context != nullptr) cause += fmt::format(" {} from line {}", parser.context, parser.context_mark.line + 1);
  if (*parser.buffer.pointer == '\t') {
    cause += "; indent with spaces, not tabs";
  } else if (*parser.buffer.pointer == '`') {
    cause += "; remove Markdown's backticks";
  } else if (problem.ends_with("not allowed in this context")) {
    cause += "; check the indentation, and quote text that holds ': ' or starts with '- '";
  }
  return BadInput({file, static_cast<int>(parser.problem_mark.line) + 1}, cause);
}

}  // namespace

absl::StatusOr<YamlTree> ParseYaml(const Source& source) {
  if (source.text.size() > kMaxFileBytes) {
    return BadInput({source.name}, fmt::format("the file is larger than the limit of {} MiB", kMaxFileBytes >> 20));
  }
  // libyaml compares each such directive with all before it, which a large file could stretch to minutes.
  for (const std::string_view directive : {std::string_view("%TAG"), std::string_view("%\0T\0A\0G", 7)}) {
    if (source.text.find(directive) != std::string::npos) return BadInput({source.name}, "%TAG is not supported");
  }
  // Text pasted from a web page or a PDF has non-breaking spaces, which YAML would take for part of a word.
  const std::string text = absl::StrReplaceAll(source.text, {{"\u00a0", " "}, {"\u202f", " "}});
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const absl::Cleanup delete_parser = [&] { yaml_parser_delete(&parser); };
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());

  TreeBuilder builder(source.name);
  for (bool more = true; more;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return SyntaxError(parser, source.name, text);
    builder.Handle(event);
    more = event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
    if (!builder.status().ok()) return builder.status();
  }
  YamlTree tree = builder.Take();
  if (tree.empty()) return BadInput({source.name}, "the file is empty");
  return tree;
}

std::string KeyPath(const YamlTree& tree, int index) {
  std::string path;
  for (; tree[index].parent >= 0; index = tree[index].parent) {
    const YamlValue& parent = tree[tree[index].parent];
    if (parent.kind == Kind::kList) {
      path.insert(0, fmt::format("[{}]", std::ranges::find(parent.children, index) - parent.children.begin()));
    } else {
      path.insert(0, (parent.parent >= 0 ? "." : "") + tree[index].key);
    }
  }
  return path;
}

}  // namespace understudy::model
