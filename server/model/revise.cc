#include "model/revise.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/uses.h"
#include "model/yaml_text.h"

namespace understudy::model {
namespace {

const YamlValue* ChildNamed(const YamlTree& tree, const YamlValue& map, std::string_view key) {
  const auto child = std::ranges::find(map.children, key, [&](int index) { return std::string_view(tree[index].key); });
  return child == map.children.end() ? nullptr : &tree[*child];
}

std::vector<std::string> DoubtsAsMaps(const Plant& plant) {
  std::vector<std::string> maps;
  for (const Doubt& doubt : plant.uncertainty) {
    std::vector<std::string> values;
    for (const auto& [index, value] : doubt.values) {
      values.push_back(fmt::format("{}: {}", plant.parameters[index].name, value));
    }
    maps.push_back(fmt::format("{{{}}}", fmt::join(values, ", ")));
  }
  return maps;
}

// Replaces the key `uncertainty` or adds it, in the style of the file.
YamlEdit UncertaintyEdit(const std::string& text, const std::vector<size_t>& offsets, const YamlTree& tree,
                         const Plant& plant) {
  const size_t first = offsets[tree[0].begin];
  const bool flow = text[first] == '{';
  const std::string line = (absl::StrContains(text, "\r\n") ? "\r\n" : "\n") +
                           std::string(first - (text.substr(0, first).find_last_not_of(' ') + 1), ' ');
  const std::vector<std::string> doubts = DoubtsAsMaps(plant);
  const std::string entry = flow || doubts.empty()
                                ? fmt::format("uncertainty: [{}]", fmt::join(doubts, ", "))
                                : fmt::format("uncertainty:{}  - {}", line, fmt::join(doubts, line + "  - "));
  if (const YamlValue* old = ChildNamed(tree, tree[0], "uncertainty")) {
    return {offsets[old->key_begin], offsets[old->end], entry};
  }
  if (doubts.empty()) return {};
  if (flow) return {first + 1, first + 1, entry + ", "};
  const size_t last = text.find_last_not_of(" \r\n", offsets[tree[0].end] - 1);
  const size_t line_end = std::min(text.find_first_of("\r\n", last), text.size());
  return {line_end, line_end, line + entry};
}

}  // namespace

absl::StatusOr<std::string> Revise(const Source& source, const Plant& revised) {
  const absl::StatusOr<Plant> original = ReadPlant(source);
  if (!original.ok()) return original.status();
  const YamlTree tree = *ParseYaml(source);
  const std::vector<size_t> offsets = CharacterOffsets(source.text);
  const YamlValue* parameters = ChildNamed(tree, tree[0], "parameters");

  std::vector<YamlEdit> edits = {UncertaintyEdit(source.text, offsets, tree, revised)};
  for (size_t i = 0; i < revised.parameters.size(); ++i) {
    if (revised.parameters[i].value == original->parameters[i].value) continue;
    const YamlValue* value =
        parameters == nullptr ? nullptr : ChildNamed(tree, *parameters, revised.parameters[i].name);
    if (value == nullptr) return Revise(*WithoutUses(source), revised);  // It is a used plant's.
    edits.push_back({offsets[value->begin], offsets[value->end], fmt::format("{}", revised.parameters[i].value)});
  }
  Source result{source.name, Edited(source.text, std::move(edits))};

  const absl::StatusOr<Plant> read = ReadPlant(result);
  if (read.ok() && std::ranges::equal(read->parameters, revised.parameters, {}, &Parameter::value, &Parameter::value)) {
    return std::move(result.text);
  }
  return BadInput({.file = source.name},
                  fmt::format("the new values cannot be written into this file; give each parameter a number of its "
                              "own, without '&' or '*'{}",
                              read.ok() ? "" : fmt::format(" ({})", std::string(read.status().message()))));
}

}  // namespace understudy::model
