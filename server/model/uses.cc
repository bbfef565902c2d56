#include "model/uses.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "model/builtin.h"
#include "model/limits.h"
#include "model/yaml_file.h"
#include "model/yaml_text.h"
#include "symbolic/parser.h"

// Recursion follows the nesting of the YAML, whose depth is bounded.
// NOLINTBEGIN(misc-no-recursion)
namespace understudy::model {
namespace {

// A YamlValue that owns its children, and so is easy to move about.
struct Node {
  YamlValue value;
  std::vector<Node> children;

  const Node* Find(std::string_view key) const {
    const auto child = std::ranges::find_if(children, [&](const Node& node) { return node.value.key == key; });
    return child == children.end() ? nullptr : &*child;
  }
  // What an entry or an item declares.
  const std::string& Name() const { return Find("name") != nullptr ? Find("name")->value.text : value.key; }
};

Node NodeOf(const YamlTree& tree, int index) {
  Node node{tree[index]};
  for (const int child : std::exchange(node.value.children, {})) node.children.push_back(NodeOf(tree, child));
  return node;
}

void AppendNode(const Node& node, int parent, YamlTree& tree) {
  const int index = static_cast<int>(tree.size());
  tree.emplace_back(node.value).parent = parent;
  if (parent >= 0) tree[parent].children.push_back(index);
  for (const Node& child : node.children) AppendNode(child, index, tree);
}

std::span<const Node> Section(const Node& plant, std::string_view key) {
  return plant.Find(key) == nullptr ? std::span<const Node>() : plant.Find(key)->children;
}

std::vector<std::string> NamesIn(const Node& plant, std::initializer_list<std::string_view> sections) {
  std::vector<std::string> names;
  for (const std::string_view section : sections) {
    for (const Node& node : Section(plant, section)) names.push_back(node.Name());
  }
  return names;
}

// Takes one used plant into the plant that uses it.
class Merger {
 public:
  // `own` is what the user declares itself, and `budget` the bytes that may still be added.
  Merger(const Yaml& item, const Node& used, const Node& own, Node& plant, int64_t& budget)
      : item_(item),
        line_(item.place().line),
        prefix_(item["prefix"].Label()),
        used_(used),
        own_(own),
        plant_(plant),
        budget_(budget) {}

  void Merge() {
    ReadBindings();
    for (const char* section : {"states", "controls"}) MergeSignals(section);
    for (const Node& output : Section(used_, "outputs")) Add("outputs", Renamed(output, /*key_too=*/true));
    for (const Node& rate : Section(used_, "dynamics")) {
      if (IsLeftToUsed("dynamics", rate)) Add("dynamics", Renamed(rate, /*key_too=*/true));
    }
    for (const Node& process : Section(used_, "noise")) {
      AddEntries("noise", process, [&](const Node& entry) { return !bound_.contains(entry.Name()); });
    }
    for (const Node& link : Section(used_, "links")) Add("links", Renamed(link));
    // These describe the whole of a plant, so they do not come with a part of it.
    for (const char* section : {"gravity", "measurements", "look"}) {
      if (partial_ || (section == std::string_view("gravity") ? plant_ : own_).Find(section) != nullptr) continue;
      for (const Node& node : Section(used_, section)) Add(section, Renamed(node));
    }
    const auto is_needed = [&](const Node& parameter) {
      return IsLeftToUsed("parameters", parameter) && (!partial_ || mentioned_.contains(parameter.Name()));
    };
    for (const Node& parameter : Section(used_, "parameters")) {
      if (is_needed(parameter)) Add("parameters", Renamed(parameter, /*key_too=*/true));
    }
    for (const Node& doubt : Section(used_, "uncertainty")) AddEntries("uncertainty", doubt, is_needed);
  }

 private:
  void ReadBindings() {
    const std::vector<std::string> names = NamesIn(used_, {"parameters", "states", "controls", "outputs"});
    const std::vector<std::string> states = NamesIn(used_, {"states"});
    const std::vector<std::string> outputs = NamesIn(used_, {"outputs"});
    for (const Yaml& entry : item_["with"].Entries(kMaxParameters)) {
      entry.KeyIndex(names, "name");
      const std::string text(entry.Text());
      if (const auto syntax = symbolic::Syntax::Parse(text); !syntax.ok()) {
        entry.Fail(std::string(syntax.status().message()));
      }
      if (!symbolic::IsName(text) && std::ranges::count(outputs, entry.key()) > 0) {
        entry.Fail("is an output, which can only be given another name");
      }
      partial_ = partial_ || std::ranges::count(states, entry.key()) > 0;
      bound_[entry.key()] = symbolic::IsName(text) ? text : fmt::format("({})", text);
    }
  }

  std::string Rename(std::string_view name) {
    std::string old(name);
    const auto bound = bound_.find(old);
    std::string renamed = bound != bound_.end() ? bound->second : name == "t" ? old : prefix_ + old;
    mentioned_.insert(std::move(old));
    return (budget_ -= std::ssize(renamed)) < 0 ? "" : renamed;
  }

  Node Renamed(const Node& node, bool key_too = false) {
    constexpr std::array kNotExpressions = {"unit", "min", "max", "max_rate", "periodic", "type", "colour"};
    Node result{node.value};
    result.value.line = line_;
    budget_ -= static_cast<int64_t>(sizeof(Node) + node.value.text.size());
    if (key_too) result.value.key = Rename(node.value.key);
    if (const auto syntax = symbolic::Syntax::Parse(node.value.text);
        syntax.ok() && (key_too || std::ranges::count(kNotExpressions, node.value.key) == 0)) {
      result.value.text = syntax->Renamed([&](std::string_view name) { return Rename(name); });
    }
    for (const Node& child : node.children) result.children.push_back(Renamed(child));
    return result;
  }

  bool IsLeftToUsed(std::string_view section, const Node& entry) const {
    const Node* own = own_.Find(section);
    return !bound_.contains(entry.Name()) && (own == nullptr || own->Find(prefix_ + entry.Name()) == nullptr);
  }

  std::vector<Node>& Children(const std::string& section) {
    auto found = std::ranges::find_if(plant_.children, [&](const Node& node) { return node.value.key == section; });
    if (found == plant_.children.end()) found = plant_.children.insert(found, {{.line = line_, .key = section}});
    if (found->children.empty() && found->value.text.empty()) found->value.kind = used_.Find(section)->value.kind;
    return found->children;
  }

  void Add(const std::string& section, Node node) { Children(section).push_back(std::move(node)); }

  // Adds the map with those entries that are kept, if there are any.
  void AddEntries(const std::string& section, const Node& map, const std::function<bool(const Node&)>& keep) {
    Node kept{{.kind = YamlValue::Kind::kMap, .line = line_}};
    for (const Node& entry : map.children) {
      if (keep(entry)) kept.children.push_back(Renamed(entry, /*key_too=*/true));
    }
    if (!kept.children.empty()) Add(section, std::move(kept));
  }

  // One that the user declares too keeps the keys that the user leaves out.
  void MergeSignals(const std::string& section) {
    const std::span<const Node> own = Section(own_, section);
    for (const Node& signal : Section(used_, section)) {
      if (bound_.contains(signal.Name())) continue;
      Node renamed = Renamed(signal);
      const auto same = std::ranges::find(own, renamed.Name(), &Node::Name);
      if (same == own.end()) Add(section, renamed);
      for (Node& key : renamed.children) {
        if (same == own.end() || same->Find(key.value.key) != nullptr) continue;
        Children(section)[same - own.begin()].children.push_back(std::move(key));
      }
    }
  }

  const Yaml& item_;
  const int line_;
  const std::string prefix_;
  const Node& used_;
  const Node& own_;
  Node& plant_;
  int64_t& budget_;
  absl::flat_hash_map<std::string, std::string> bound_;
  absl::flat_hash_set<std::string> mentioned_;
  bool partial_ = false;  // Whether a state is replaced.
};

Node Merged(const Yaml& root, const Node& node, int64_t& budget);

Node BuiltinNode(const Yaml& name, int64_t& budget) {
  std::vector<std::string> names;
  for (const Source& source : BuiltinPlants()) {
    names.push_back(source.name.substr(0, source.name.rfind('.')));
    if (names.back() != name.Text()) continue;
    YamlFile file(source);
    return Merged(file.root(), NodeOf(file.tree(), 0), budget);
  }
  name.Fail(fmt::format("there is no plant '{}'{}", name.Label(), Suggestion(name.Text(), names)));
  return {};
}

Node Merged(const Yaml& root, const Node& node, int64_t& budget) {
  Node plant = node;
  std::erase_if(plant.children, [](const Node& child) { return child.value.key == "use"; });
  const std::vector<Yaml> items = root["use"].Items(kMaxUses);
  for (size_t i = 0; i < items.size() && root.ok(); ++i) {
    items[i].AllowKeys({"plant", "prefix", "with"});
    const Yaml name = items[i].Required("plant");
    if (!root.ok()) break;
    const Node& written = *Section(node, "use")[i].Find("plant");
    const Node used = written.children.empty() ? BuiltinNode(name, budget) : Merged(name, written, budget);
    Merger(items[i], used, node, plant, budget).Merge();
    if (budget < 0) items[i].Fail(fmt::format("the plants used are over the limit of {} MiB", kMaxFileBytes >> 20));
  }
  return plant;
}

bool HasUses(const YamlTree& tree) {
  return std::ranges::any_of(tree[0].children, [&](int child) { return tree[child].key == "use"; });
}

}  // namespace

absl::StatusOr<YamlTree> MergeUses(const Source& source) {
  absl::StatusOr<YamlTree> tree = ParseYaml(source);
  if (!tree.ok() || !HasUses(*tree)) return tree;
  YamlFile file(source.name, std::move(tree));
  int64_t budget = kMaxFileBytes;
  const Node plant = Merged(file.root(), NodeOf(file.tree(), 0), budget);
  if (!file.ok()) return file.status();
  YamlTree merged;
  AppendNode(plant, -1, merged);
  return merged;
}

absl::StatusOr<Source> WithoutUses(const Source& source) {
  if (const absl::StatusOr<YamlTree> tree = ParseYaml(source); tree.ok() && !HasUses(*tree)) return source;
  const absl::StatusOr<YamlTree> tree = MergeUses(source);
  if (!tree.ok()) return tree.status();
  Source result{source.name};
  for (const int entry : tree->front().children) result.text += YamlEntry(*tree, entry);
  return result;
}

absl::StatusOr<Source> WriteOutUses(const Source& source, const PlantFinder& find) {
  YamlFile file(source);
  const std::vector<size_t> offsets = CharacterOffsets(source.text);
  std::vector<YamlEdit> edits;
  size_t bytes = 0;
  for (const Yaml& item : file.root()["use"].Items(kMaxUses)) {
    const Yaml name = item["plant"];
    if (!name.present() || name.value().kind != YamlValue::Kind::kScalar) continue;
    const absl::StatusOr<std::optional<Source>> found = find(name.Label());
    if (found.ok() && !*found) continue;
    if (!found.ok() && !absl::IsNotFound(found.status())) return found.status();
    const absl::StatusOr<YamlTree> tree = found.ok() ? MergeUses(**found) : found.status();
    if (!tree.ok()) return BadInput(name.place(), std::string(tree.status().message()));
    edits.push_back({offsets[name.value().begin], offsets[name.value().end], YamlLine(*tree, 0)});
    if ((bytes += edits.back().text.size()) > kMaxFileBytes) break;  // Reading the result will refuse it.
  }
  if (!file.ok()) return file.status();
  return Source{source.name, Edited(source.text, std::move(edits))};
}

}  // namespace understudy::model
// NOLINTEND(misc-no-recursion)
