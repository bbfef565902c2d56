#include "recording/support.h"

#include <fmt/format.h>

#include "support/files.h"

namespace understudy::recording {

const model::Plant& Joint() {
  static const model::Plant plant = testing::Unwrap(model::ReadPlant({"joint.yaml", R"(
name: joint
states: [{name: q, unit: rad}, {name: qd, unit: rad/s}]
controls: [{name: u, min: 0, max: 1}]
outputs: {torque: 2*u}
dynamics: {q: qd, qd: torque}
)"}));
  return plant;
}

absl::StatusOr<Imported> TryImport(const std::vector<Source>& files, const ImportOptions& options,
                                   const model::Plant* plant) {
  std::vector<Input> inputs;
  for (const Source& file : files) inputs.emplace_back(FromSource(file));
  return Import(std::move(inputs), plant, options);
}

Imported Read(const std::string& text, const ImportOptions& options, const model::Plant* plant) {
  return testing::Unwrap(TryImport({{"a.csv", text}}, options, plant));
}

std::string Refusal(const std::string& text, const ImportOptions& options, const model::Plant* plant) {
  const absl::Status status = TryImport({{"a.csv", text}}, options, plant).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << text;
  return std::string(status.message());
}

std::vector<std::string> Names(const Imported& imported) {
  std::vector<std::string> names;
  for (const Column& column : imported.recording.columns) names.push_back(column.name);
  return names;
}

const std::vector<double>& Values(const Imported& imported, const std::string& column) {
  const Column* found = imported.recording.Find(column);
  if (found == nullptr)
    throw std::runtime_error(fmt::format("no {} among {}", column, fmt::join(Names(imported), ", ")));
  return found->values;
}

std::string Sampled(const std::string& heading, int rows, double rate,
                    const std::vector<std::function<double(double)>>& signals) {
  std::string text = heading + "\n";
  for (int k = 0; k < rows; ++k) {
    text += fmt::format("{}", k / rate);
    for (const auto& signal : signals) text += fmt::format(",{}", signal(k / rate));
    text += '\n';
  }
  return text;
}

}  // namespace understudy::recording
