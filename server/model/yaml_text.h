// Writes YAML that reads back as it was given, and edits a file in place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/yaml_tree.h"

namespace understudy::model {

// In quotes only if it needs them, even inside brackets.
std::string YamlScalar(std::string_view text);

// On one line.
std::string YamlLine(const YamlTree& tree, int index);

// "KEY: VALUE\n", or the key and then a line for each item or entry of the value.
std::string YamlEntry(const YamlTree& tree, int index);

// The byte at which each character begins, as YamlValue counts them, and then the end of the text.
std::vector<size_t> CharacterOffsets(const std::string& text);

struct YamlEdit {
  size_t begin = 0;  // In bytes.
  size_t end = 0;
  std::string text;
};

// The edits must not overlap.
std::string Edited(std::string text, std::vector<YamlEdit> edits);

}  // namespace understudy::model
