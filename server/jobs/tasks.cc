#include "jobs/tasks.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "jobs/memo.h"
#include "jobs/plant_files.h"
#include "model/overrides.h"
#include "store/revisions.h"
#include "wire/common.h"
#include "wire/error.h"

namespace understudy::jobs {
namespace {

absl::Status SetStarts(model::Task& task, const v1::Task& message) {
  absl::StatusOr<Matrix> rows = wire::FromWire(message.starts(), "starts");
  if (!rows.ok()) return rows.status();
  const auto& names = message.start_columns();
  if (names.empty()) return model::SetStarts(task, *std::move(rows));
  if (names.size() != rows->cols()) {
    return BadInput({.key = "start_columns"},
                    fmt::format("names {} states, but `starts` has {} columns", names.size(), rows->cols()));
  }
  if (const std::string fault = model::ResultSizeFault(task, rows->rows()); !fault.empty()) {
    return BadInput({.key = "starts"}, fault);
  }
  if (names.size() > task.plant.states.size()) return BadInput({.key = "start_columns"}, "names too many states");
  std::vector<model::NamedValues> starts(rows->rows());
  for (int row = 0; row < rows->rows(); ++row) {
    for (int column = 0; column < names.size(); ++column) {
      if (!starts[row].emplace(names[column], (*rows)(row, column)).second) {
        return BadInput({.key = "start_columns"}, fmt::format("names '{}' twice", names[column]));
      }
    }
  }
  return model::SetStarts(task, starts);
}

absl::Status PinNamedPlant(store::Reader& reader, v1::Task& task) {
  static Memo<model::PlantReference> memo;
  const v1::Source& file = task.file();
  const absl::StatusOr<model::PlantReference> named =
      memo.Get({file.name(), file.content()}, [&] { return model::ReadPlantReference(wire::FromWire(file)); });
  if (!named.ok()) return named.status();
  return PinNamed(reader, *named, "task", *task.mutable_plant());
}

}  // namespace

absl::Status Pin(store::Reader& reader, v1::PlantChoice& plant) {
  if (plant.has_file() && plant.revision() != 0) {
    // A request that is sent again as it was pinned keeps its revision, and with that its restrictions.
    const absl::StatusOr<v1::Plant> same = store::Plants::Get(reader, plant.name(), plant.revision());
    if (same.ok() && same->file().content() == plant.file().content()) return absl::OkStatus();
  }
  if (plant.has_file()) {
    const absl::StatusOr<urdf::Imported> whole = StandAlone(reader, wire::FromWire(plant.file()));
    if (!whole.ok()) return whole.status();
    *plant.mutable_file() = wire::ToWire(whole->file);
    static Memo<model::Plant> memo;
    const v1::Source& file = plant.file();
    const absl::StatusOr<model::Plant> read =
        memo.Get({file.name(), file.content()}, [&] { return model::ReadPlant(wire::FromWire(file)); });
    if (!read.ok()) return read.status();
    plant.set_name(read->name);
    plant.set_revision(0);
    return absl::OkStatus();
  }
  absl::StatusOr<v1::Plant> stored = store::Plants::Get(reader, plant.name(), plant.revision());
  if (!stored.ok()) return stored.status();
  plant.set_revision(stored->revision());
  plant.mutable_file()->Swap(stored->mutable_file());
  return absl::OkStatus();
}

bool IsChosen(const v1::PlantChoice& plant) { return plant.has_file() || !plant.name().empty(); }

absl::Status PinNamed(store::Reader& reader, const model::PlantReference& named, std::string_view kind,
                      v1::PlantChoice& plant) {
  if (named.name.empty()) {
    return BadInput({.file = named.place.file, .key = "plant"},
                    fmt::format("the {} names no plant, and none was given with it", kind));
  }
  plant.set_name(named.name);
  const absl::Status status = Pin(reader, plant);
  return absl::IsNotFound(status) ? wire::AtPlace(status, named.place) : status;
}

absl::Status Pin(store::Reader& reader, v1::Task& task) {
  return IsChosen(task.plant()) ? Pin(reader, *task.mutable_plant()) : PinNamedPlant(reader, task);
}

absl::StatusOr<model::Task> ReadTask(const v1::Task& task) {
  static Memo<model::Task> memo;
  const v1::Source& file = task.file();
  const v1::Source& plant = task.plant().file();
  absl::StatusOr<model::Task> read = memo.Get({file.name(), file.content(), plant.name(), plant.content()}, [&] {
    return model::ReadTask(wire::FromWire(file), wire::FromWire(plant));
  });
  if (!read.ok()) return read;
  absl::Status status = model::SetWeights(*read, {task.weights().begin(), task.weights().end()});
  status.Update(model::SetParameters(read->plant, {task.parameters().begin(), task.parameters().end()}));
  if (task.has_starts() || !task.start_columns().empty()) status.Update(SetStarts(*read, task));
  if (!status.ok()) return status;
  return read;
}

absl::StatusOr<model::Task> ReadGoal(const v1::Task& task) {
  absl::StatusOr<model::Task> goal = model::ReadGoal(wire::FromWire(task.file()), wire::FromWire(task.plant().file()));
  if (!goal.ok()) return goal;
  const model::NamedValues values(task.parameters().begin(), task.parameters().end());
  if (absl::Status status = model::SetParameters(goal->plant, values); !status.ok()) return status;
  for (const auto& [name, value] : values) goal->overridden.insert(name);
  return goal;
}

}  // namespace understudy::jobs
