// YAML text as a tree of strings that remember their lines. Readers use it through yaml.h.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"

namespace understudy::model {

// A scalar has no type: `on`, `no` and `010` are whatever their reader takes them for.
struct YamlValue {
  enum class Kind : uint8_t { kScalar, kList, kMap };

  Kind kind = Kind::kScalar;
  bool quoted = false;
  int line = 0;     // Of its key, if it has one.
  int parent = -1;  // An index into the tree, as are the children.
  // Where its key begins, and where it begins and ends itself: in characters, after any byte-order mark.
  int key_begin = 0;
  int begin = 0;
  int end = 0;
  std::string key;  // Within a map.
  std::string text;
  std::vector<int> children;
};

// The root comes first. Aliases and merge keys (<<) are expanded, and no map holds a key twice.
using YamlTree = std::vector<YamlValue>;

absl::StatusOr<YamlTree> ParseYaml(const Source& source);

// Such as "costs[1].final".
std::string KeyPath(const YamlTree& tree, int index);

}  // namespace understudy::model
