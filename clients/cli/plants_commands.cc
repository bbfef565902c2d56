#include <fmt/format.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/revisions.h"
#include "understudy/v1/plants.grpc.pb.h"

namespace understudy::cli {
namespace {

struct UrdfOptions {
  std::string name;
  std::vector<std::string> actuators;
};

bool AddPlant(Session& session, const std::string& file, const UrdfOptions& urdf) {
  v1::AddPlantRequest request;
  request.set_name(ValidUtf8(urdf.name));
  for (const std::string& text : urdf.actuators) {
    const size_t equals = text.rfind('=');
    const std::string joint = equals == std::string::npos ? "all" : text.substr(0, equals);
    (*request.mutable_actuators())[ValidUtf8(joint)] = ValidUtf8(text.substr(equals + 1));
  }
  *request.mutable_file() = ReadSource(file);
  const v1::Plant plant = session.Call(&v1::Plants::Stub::AddPlant, request);
  if (session.json()) {
    JsonObject().AddFields(plant).Print();
  } else {
    Print(fmt::format("Added {}, revision {}.", plant.name(), plant.revision()));
    for (const std::string& note : plant.notes()) Print(note);
  }
  return true;
}

bool ListPlants(Session& session, const std::string& name) {
  const auto plants = ListRevisions(session, &v1::Plants::Stub::ListPlants, name,
                                    [](const auto& page) -> auto& { return page.plants(); });
  if (session.json()) {
    JsonObject().Add("plants", plants).Print();
    return true;
  }
  std::vector<Row> rows = {{"name", "revision", "states", "controls", "description"}};
  for (const v1::Plant& plant : plants) {
    rows.push_back({plant.name(), std::to_string(plant.revision()), std::to_string(plant.states_size()),
                    std::to_string(plant.controls_size()), Brief(plant.description())});
  }
  PrintRows(std::move(rows), {false, true, true, true});
  return true;
}

void PrintSignals(const std::string& kind, const google::protobuf::RepeatedPtrField<v1::Column>& signals) {
  if (signals.empty()) return;
  std::vector<Row> rows = {{kind, "unit", "min", "max", ""}};
  for (const v1::Column& signal : signals) {
    rows.push_back({signal.name(), signal.unit(), signal.has_min() ? fmt::format("{:g}", signal.min()) : "-",
                    signal.has_max() ? fmt::format("{:g}", signal.max()) : "-", signal.periodic() ? "periodic" : ""});
    if (signal.has_max_rate()) rows.back().back() = fmt::format("max_rate {:g}", signal.max_rate());
  }
  Print("");
  PrintRows(std::move(rows), {false, false, true, true, false});
}

void PrintPlant(const v1::Plant& plant) {
  PrintOrigin(plant);
  PrintSignals("state", plant.states());
  PrintSignals("control", plant.controls());
  std::vector<Row> measurements = {{"measurement", "unit", "noise"}};
  for (const v1::Column& sensor : plant.measurements()) {
    measurements.push_back({sensor.name(), sensor.unit(), fmt::format("{:g}", sensor.noise())});
  }
  if (measurements.size() > 1) {
    Print("");
    PrintRows(std::move(measurements), {false, false, true});
  }
  std::vector<Row> parameters = {{"parameter", "value"}};
  for (const v1::Plant::Parameter& parameter : plant.parameters()) {
    parameters.push_back({parameter.name(), fmt::to_string(parameter.value())});
  }
  if (parameters.size() > 1) {
    Print("");
    PrintRows(std::move(parameters));
  }
  std::string outputs;
  for (const v1::Column& output : plant.outputs()) outputs += " " + output.name();
  Print(fmt::format("\nOutputs:{}\nNoise processes: {}", outputs.empty() ? " none" : outputs, plant.noise_processes()));
}

bool ShowPlant(Session& session, const std::string& name, bool source) {
  const v1::Plant plant = session.Call(&v1::Plants::Stub::GetPlant, RequestFor<v1::GetPlantRequest>(name));
  if (session.json()) {
    JsonObject().AddFields(plant).Print();
  } else if (source) {
    PrintSource(plant.file());
  } else {
    PrintPlant(plant);
  }
  return true;
}

bool DeletePlant(Session& session, const std::string& name) {
  session.Call(&v1::Plants::Stub::DeletePlant, RequestFor<v1::DeletePlantRequest>(name));
  PrintDeleted(session, name);
  return true;
}

}  // namespace

void AddPlantsCommands(Command& program) {
  Command plants = program.Add("plants", "Add, list, show and delete the plants on the server");
  auto& name = plants.Make<std::string>();
  auto& source = plants.Make<bool>();

  Command add = plants.Add("add", "Store a plant file; a name that exists gets a new revision");
  add.Argument("FILE", name, "A plant file, or a URDF");
  auto& urdf = plants.Make<UrdfOptions>();
  add.Option("--name", "NAME", urdf.name, "For a URDF: in place of the robot's name");
  add.Option("--actuator", "[JOINT=]KIND,...", urdf.actuators,
             "For a URDF: torque, series-elastic, variable-stiffness, maccepa or muscles; for one joint or all");
  add.Does([&](Session& session) { return AddPlant(session, name, urdf); });

  Command list = plants.Add("list", "List the newest revision of each plant");
  list.Option("--revisions", "NAME", name, "List every revision of this plant instead");
  list.Does([&](Session& session) { return ListPlants(session, name); });

  Command show = plants.Add("show", "Show a plant's signals and parameters");
  show.Argument("NAME", name, "NAME for the newest revision, or NAME@REVISION");
  show.Flag("--source", source, "Print its file instead");
  show.Does([&](Session& session) { return ShowPlant(session, name, source); });

  Command remove = plants.Add("delete", "Delete a plant; jobs keep their own copy");
  remove.Argument("NAME", name, "NAME for every revision, or NAME@REVISION");
  remove.Does([&](Session& session) { return DeletePlant(session, name); });
}

}  // namespace understudy::cli
