// libFuzzer's entry point for the parser that UNDERSTUDY_PARSER names. Any status will do; a crash, a hang or a
// sanitizer's report is a finding.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "model/builtin.h"
#include "model/scene.h"
#include "model/task.h"
#include "model/uses.h"
#include "recording/import.h"
#include "study/protocol.h"
#include "symbolic/parser.h"
#include "urdf/import.h"

namespace understudy {
namespace {

const Source& Builtin(const std::string& name) {
  return *std::ranges::find(model::BuiltinPlants(), name + ".yaml", &Source::name);
}

absl::Status ParseExpression(const std::string& text) {
  symbolic::Graph graph;
  return symbolic::ParseExpression(text, {{"x", graph.Variable()}, {"k", graph.Parameter()}}).status();
}

absl::Status ParsePlant(const std::string& text) {
  const absl::StatusOr<Source> whole = model::WriteOutUses({"plant.yaml", text}, [](const std::string& name) {
    return absl::StatusOr<std::optional<Source>>(name == "link" ? std::optional(Builtin("link")) : std::nullopt);
  });
  return whole.ok() ? model::ReadPlant(*whole).status() : whole.status();
}

absl::Status ParseRecording(std::string text) {
  const size_t size = text.size();
  std::vector<recording::Input> inputs;
  inputs.emplace_back(recording::InputFile{"file", size, [&] { return std::exchange(text, ""); }});
  return recording::Import(std::move(inputs), nullptr, {}, nullptr).status();
}

using Parser = std::function<absl::Status(const std::string&)>;

Parser ChooseParser() {
  const std::map<std::string, Parser> parsers = {
      {"expression", ParseExpression},
      {"plant", ParsePlant},
      {"task", [](const std::string& text) { return model::ReadTask({"task", text}, Builtin("cartpole")).status(); }},
      {"scene", [](const std::string& text) { return model::ReadScene({"scene", text}, Builtin("lander")).status(); }},
      {"protocol", [](const std::string& text) { return study::ReadProtocol({"protocol", text}).status(); }},
      {"urdf", [](const std::string& text) { return urdf::Import({"urdf", text}).status(); }},
      {"recording", ParseRecording}};
  const char* name = std::getenv("UNDERSTUDY_PARSER");
  return parsers.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace understudy

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const understudy::Parser parse = understudy::ChooseParser();
  parse({reinterpret_cast<const char*>(data), size}).IgnoreError();
  return 0;
}
