#include "store/plants.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "store/values.h"
#include "wire/common.h"
#include "wire/error.h"
#include "wire/plant.h"

namespace understudy::store {
namespace {

constexpr int64_t kAnyRevision = std::numeric_limits<int64_t>::max();

std::vector<v1::Plant> Select(Connection& sql, std::string_view condition, Arguments arguments) {
  std::vector<v1::Plant> plants;
  for (const auto& [revision, owner, created, summary] : sql.Rows<int64_t, std::string, int64_t, std::string>(
           fmt::format("SELECT revision, owner, created, summary FROM plants p WHERE {}", condition), arguments)) {
    v1::Plant& plant = plants.emplace_back(Parse<v1::Plant>(summary));
    plant.set_revision(static_cast<int>(revision));
    plant.set_owner(owner);
    plant.set_builtin(owner.empty());
    *plant.mutable_create_time() = ToTimestamp(created);
  }
  return plants;
}

std::vector<v1::Plant> Revisions(Connection& sql, const std::string& name, int64_t before, int limit) {
  return Select(sql, "name = ? AND revision < ? ORDER BY revision DESC LIMIT ?", {name, before, limit});
}

absl::Status NotFound(Connection& sql, const std::string& name, int revision) {
  std::vector<std::string> names;
  for (auto& [other] : sql.Rows<std::string>("SELECT DISTINCT name FROM plants")) names.push_back(std::move(other));
  const std::string message =
      std::ranges::count(names, name) > 0
          ? fmt::format("the plant '{}' has no revision {}", name, revision)
          : fmt::format("there is no plant '{}' on the server{}", name, Suggestion(name, names));
  return wire::Failure(absl::StatusCode::kNotFound, "PLANT_NOT_FOUND", message,
                       {{"plant", name}, {"revision", std::to_string(revision)}});
}

absl::StatusOr<v1::Plant> Get(Connection& sql, const std::string& name, int revision) {
  std::vector<v1::Plant> found = Revisions(sql, name, revision == 0 ? kAnyRevision : int64_t{revision} + 1, 1);
  if (found.empty() || (revision != 0 && found[0].revision() != revision)) return NotFound(sql, name, revision);
  const auto files =
      sql.Rows<std::string>("SELECT file FROM plants WHERE name = ? AND revision = ?", {name, found[0].revision()});
  *found[0].mutable_file() = Parse<v1::Source>(std::get<0>(files.at(0)));
  return std::move(found[0]);
}

void Insert(Connection& sql, v1::Plant plant, const std::string& owner) {
  const int64_t revision = sql.Number(
      "INSERT INTO plant_names (name, last_revision, builtin_digest) VALUES (?, 1, '') "
      "ON CONFLICT (name) DO UPDATE SET last_revision = plant_names.last_revision + 1 RETURNING last_revision",
      {plant.name()});
  const std::string file = plant.file().SerializeAsString();
  plant.clear_file();
  sql.Execute("INSERT INTO plants (name, revision, owner, created, summary, file) VALUES (?, ?, ?, ?, ?, ?)",
              {plant.name(), revision, owner, Now(), Bytes{plant.SerializeAsString()}, Bytes{file}});
}

}  // namespace

absl::StatusOr<v1::Plant> AddPlant(Database& database, const Source& file, const std::string& owner) {
  const absl::StatusOr<v1::Plant> plant = wire::DescribePlant(file);
  if (!plant.ok()) return plant.status();
  return database.Write([&](Connection& sql) {
    Insert(sql, *plant, owner);
    return Get(sql, plant->name(), 0);
  });
}

absl::Status SavePlantOfJob(Connection& sql, int64_t job, v1::SavedPlant& saved) {
  const absl::StatusOr<v1::Plant> plant = wire::DescribePlant(wire::FromWire(saved.saved_file()));
  if (!plant.ok()) return plant.status();
  Insert(sql, *plant, std::get<0>(sql.Rows<std::string>("SELECT owner FROM jobs WHERE id = ?", {job}).at(0)));
  saved.clear_saved_file();
  saved.set_saved_plant(plant->name());
  saved.set_saved_revision(Revisions(sql, plant->name(), kAnyRevision, 1).at(0).revision());
  return absl::OkStatus();
}

absl::Status SeedPlants(Database& database, std::span<const Source> builtins) {
  return database.Write([&](Connection& sql) {
    for (const Source& file : builtins) {
      const std::string digest = Digest(file.text);
      if (sql.Number("SELECT COUNT(*) FROM plant_names WHERE builtin_digest = ?", {Bytes{digest}}) > 0) continue;
      const absl::StatusOr<v1::Plant> plant = wire::DescribePlant(file);
      if (!plant.ok()) return plant.status();
      const std::vector<v1::Plant> newest = Revisions(sql, plant->name(), kAnyRevision, 1);
      if (newest.empty() || newest[0].builtin()) Insert(sql, *plant, "");
      sql.Execute("UPDATE plant_names SET builtin_digest = ? WHERE name = ?", {Bytes{digest}, plant->name()});
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::Plant> GetPlant(Database& database, const std::string& name, int revision) {
  return database.Read([&](Connection& sql) { return Get(sql, name, revision); });
}

absl::StatusOr<std::vector<v1::Plant>> ListPlants(Database& database, const std::string& after, int limit) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Plant>> {
    return Select(
        sql, "name > ? AND revision = (SELECT MAX(revision) FROM plants WHERE name = p.name) ORDER BY name LIMIT ?",
        {after, limit});
  });
}

absl::StatusOr<std::vector<v1::Plant>> ListRevisions(Database& database, const std::string& name, int64_t before,
                                                     int limit) {
  return database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<v1::Plant>> {
    if (Revisions(sql, name, kAnyRevision, 1).empty()) return NotFound(sql, name, 0);
    return Revisions(sql, name, before, limit);
  });
}

absl::Status DeletePlant(Database& database, const std::string& name, int revision) {
  return database.Write([&](Connection& sql) {
    const int64_t deleted = sql.Execute("DELETE FROM plants WHERE name = ? AND ? IN (0, revision)", {name, revision});
    return deleted > 0 ? absl::OkStatus() : NotFound(sql, name, revision);
  });
}

}  // namespace understudy::store
