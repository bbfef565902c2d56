#include "jobs/plant_files.h"

#include "model/uses.h"
#include "store/revisions.h"
#include "urdf/robot.h"
#include "wire/common.h"

namespace understudy::jobs {

absl::StatusOr<urdf::Imported> StandAlone(store::Reader& reader, const Source& given, const urdf::Options& options) {
  if (urdf::IsUrdf(given)) return urdf::Import(given, options);
  if (!options.name.empty() || !options.actuators.empty()) {
    return BadInput({.file = given.name}, "a name and actuators are for a URDF; a plant file gives its own");
  }
  absl::StatusOr<Source> file =
      model::WriteOutUses(given, [&](const std::string& name) -> absl::StatusOr<std::optional<Source>> {
        const absl::StatusOr<v1::Plant> used = store::Plants::Get(reader, name, 0);
        if (!used.ok()) return used.status();
        return used->builtin() ? std::nullopt : std::optional(wire::FromWire(used->file()));
      });
  if (!file.ok()) return file.status();
  return urdf::Imported{*std::move(file)};
}

}  // namespace understudy::jobs
