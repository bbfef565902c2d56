#include "model/yaml_file.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/limits.h"
#include "symbolic/parser.h"

namespace understudy::model {
namespace {

using Kind = YamlValue::Kind;

constexpr size_t kMostListedAlternatives = 16;
constexpr std::array<std::string_view, 3> kKindNames = {"a single value", "a list", "a map of 'key: value' pairs"};

std::string UnknownKey(std::string_view kind, const std::string& key, std::span<const std::string> names) {
  const bool glued = key.find_first_of(":=") != std::string::npos;
  return fmt::format("unknown {} '{}'{}", kind, key,
                     glued ? "; write 'key: value', with a space after the colon" : Alternatives(key, names));
}

}  // namespace

YamlFile::YamlFile(std::string name, absl::StatusOr<YamlTree> tree) : name_(std::move(name)) {
  status_ = tree.status();
  tree_ = std::move(tree).value_or(YamlTree(1));
  if (tree_[0].kind != Kind::kMap) root().Fail("expected lines of the form 'key: value'");
}

const YamlValue& Yaml::value() const { return file_->tree_[index_]; }

bool Yaml::ok() const { return file_->ok(); }

bool Yaml::present() const {
  if (missing_ || !ok()) return false;
  const YamlValue& v = value();
  return v.kind != Kind::kScalar || !(v.text.empty() || (!v.quoted && (v.text == "null" || v.text == "~")));
}

Place Yaml::place() const { return {file_->name_, value().line, KeyPath(file_->tree_, index_)}; }

void Yaml::Fail(std::string_view cause) const {
  if (ok()) file_->status_ = BadInput(place(), cause);
}

bool Yaml::Is(Kind kind) const {
  if (!present()) return false;
  if (value().kind == kind) return true;
  Fail(fmt::format("expected {}, but found {}", kKindNames[static_cast<int>(kind)],
                   kKindNames[static_cast<int>(value().kind)]));
  return false;
}

Yaml Yaml::operator[](std::string_view key) const {
  if (Is(Kind::kMap)) {
    for (const int child : value().children) {
      if (file_->tree_[child].key == key) return {file_, child};
    }
  }
  return {file_, index_, true};
}

Yaml Yaml::Required(std::string_view key) const {
  const Yaml child = (*this)[key];
  if (!child.present()) child.Fail(child.missing_ ? fmt::format("missing key '{}'", key) : "needs a value");
  return child;
}

void Yaml::AllowKeys(std::initializer_list<std::string_view> keys) const {
  for (const Yaml& entry : Entries(kMaxYamlValues)) {
    if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
    return entry.Fail(UnknownKey("key", entry.key(), std::vector<std::string>(keys.begin(), keys.end())));
  }
}

size_t Yaml::KeyIndex(std::span<const std::string> names, std::string_view kind) const {
  const auto name = std::ranges::find(names, key());
  if (name != names.end()) return name - names.begin();
  if (ok()) Fail(UnknownKey(kind, key(), names));
  return 0;
}

std::vector<Yaml> Yaml::Children(Kind kind, size_t limit) const {
  std::vector<Yaml> children;
  if (!Is(kind)) return children;
  if (value().children.size() > limit) {
    Fail(fmt::format("has {} entries, over the limit of {}", value().children.size(), limit));
    return children;
  }
  children.reserve(value().children.size());
  for (const int child : value().children) children.push_back({file_, child});
  return children;
}

std::vector<Yaml> Yaml::Entries(size_t limit) const { return Children(Kind::kMap, limit); }

std::vector<Yaml> Yaml::Items(size_t limit) const { return Children(Kind::kList, limit); }

std::string_view Yaml::Text() const { return Is(Kind::kScalar) ? value().text : std::string_view(); }

std::string Yaml::Label() const {
  const std::string fault = LabelFault(Text());
  if (!fault.empty()) Fail(fault);
  return std::string(Text());
}

double Yaml::Number() const {
  if (!present()) Fail("needs a number");
  const std::string_view text = Text();
  if (!ok()) return 0;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && std::isfinite(number)) return number;

  const std::string word = absl::AsciiStrToLower(std::string(text.substr(text.find_first_not_of("+-.") % text.size())));
  const absl::StatusOr<symbolic::Syntax> syntax = symbolic::Syntax::Parse(text);
  const absl::StatusOr<symbolic::Expr> result = syntax.ok() ? syntax->Build({}) : syntax.status();
  if (result.ok()) return result->value();
  if (word == "inf" || word == "nan") {
    Fail("must be a finite number");
  } else if (syntax.ok() && !syntax->UsedNames().empty()) {
    Fail(fmt::format("must be a number, or arithmetic on numbers and pi: {}", std::string(result.status().message())));
  } else {
    Fail(std::string(result.status().message()));
  }
  return 0;
}

size_t Yaml::Choice(std::initializer_list<std::string_view> choices) const {
  const std::string text(Text());
  const auto* choice = std::ranges::find(choices, absl::AsciiStrToLower(text));
  if (choice != choices.end()) return choice - choices.begin();
  Fail(fmt::format("unknown value '{}'{}", text,
                   Alternatives(text, std::vector<std::string>(choices.begin(), choices.end()))));
  return 0;
}

std::string Alternatives(std::string_view misspelt, std::span<const std::string> names) {
  std::string nearest = Suggestion(misspelt, names);
  if (!nearest.empty() || names.empty() || names.size() > kMostListedAlternatives) return nearest;
  return fmt::format("; choose from {}", fmt::join(names, ", "));
}

std::string LabelFault(std::string_view text) {
  if (text.size() > kMaxNameBytes) return fmt::format("is longer than the limit of {} bytes", kMaxNameBytes);
  return std::ranges::any_of(text, absl::ascii_iscntrl) ? "must be one line, without control characters" : "";
}

}  // namespace understudy::model
