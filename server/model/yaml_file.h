// Reads a YAML file into checked values, with errors that name the file, line and key.
//
//   YamlFile file(source);
//   const Yaml root = file.root();
//   root.AllowKeys({"rate", "body"});
//   const double rate = root.Required("rate").Number();
//   if (!file.ok()) return file.status();
//
// The file keeps its first error. From then on every value reads as absent (zero, or empty), so a reader needs to check
// only before it relies on what it has read.
#pragma once

#include <absl/status/status.h>

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/yaml_tree.h"

namespace understudy::model {

class YamlFile;

// A value of a YamlFile that must outlive it, or the lack of one.
class Yaml {
 public:
  // False for a missing key, and for one that is empty, `null` or `~`.
  bool present() const;
  bool is_list() const { return present() && value().kind == YamlValue::Kind::kList; }
  bool ok() const;                                        // Of the whole file.
  const std::string& key() const { return value().key; }  // Of one of Entries().
  Place place() const;
  const YamlValue& value() const;
  void Fail(std::string_view cause) const;

  // Of a map.
  Yaml operator[](std::string_view key) const;
  Yaml Required(std::string_view key) const;
  void AllowKeys(std::initializer_list<std::string_view> keys) const;
  std::vector<Yaml> Entries(size_t limit) const;
  // Where key() is among `names`, which are those of a `kind` such as "state"; 0 after failing if it is not.
  size_t KeyIndex(std::span<const std::string> names, std::string_view kind) const;

  // Of a list.
  std::vector<Yaml> Items(size_t limit) const;

  // Of a scalar.
  std::string_view Text() const;
  std::string Label() const;  // One short line of text.
  double Number() const;      // Finite. May be written as arithmetic on numbers and pi.
  double NumberOr(double fallback) const { return present() ? Number() : fallback; }
  size_t Choice(std::initializer_list<std::string_view> choices) const;  // Its index, ignoring case.

 private:
  friend class YamlFile;
  Yaml(YamlFile* file, int index, bool missing = false) : file_(file), index_(index), missing_(missing) {}

  bool Is(YamlValue::Kind kind) const;  // Fails if it is present and of another kind.
  std::vector<Yaml> Children(YamlValue::Kind kind, size_t limit) const;

  YamlFile* file_;
  int index_;  // If `missing_`, of the map that lacks it.
  bool missing_;
};

class YamlFile {
 public:
  explicit YamlFile(const Source& source) : YamlFile(source.name, ParseYaml(source)) {}
  YamlFile(std::string name, absl::StatusOr<YamlTree> tree);
  YamlFile(const YamlFile&) = delete;  // Values point at their file.
  YamlFile& operator=(const YamlFile&) = delete;

  Yaml root() { return {this, 0}; }
  const YamlTree& tree() const { return tree_; }
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

 private:
  friend class Yaml;

  std::string name_;
  YamlTree tree_;
  absl::Status status_;
};

// "; did you mean 'NAME'?", or else "; choose from A, B, C" if those are few.
std::string Alternatives(std::string_view misspelt, std::span<const std::string> names);

// Why `text` will not do as one short line, such as a name or a unit; empty if it will.
std::string LabelFault(std::string_view text);

}  // namespace understudy::model
