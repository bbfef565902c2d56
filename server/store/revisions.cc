#include "store/revisions.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "store/audit.h"
#include "store/caller.h"
#include "store/jobs.h"
#include "store/provenance.h"
#include "store/restrictions.h"
#include "store/values.h"
#include "wire/common.h"
#include "wire/error.h"
#include "wire/plant.h"
#include "wire/scene.h"

namespace understudy::store {
namespace {

constexpr int64_t kAnyRevision = std::numeric_limits<int64_t>::max();

// Its tables are TABLEs and TABLE_names. Its body is the part that lists leave out.
template <class Item>
struct Kind;
template <>
struct Kind<v1::Plant> {
  static constexpr const char* kNoun = "plant";
  static constexpr const char* kTable = kNoun;
  static constexpr auto kDescribe = wire::DescribePlant;
  static constexpr auto kBody = &v1::Plant::mutable_file;
  static constexpr auto kDropBody = &v1::Plant::clear_file;
};
template <>
struct Kind<v1::Scene> {
  static constexpr const char* kNoun = "scene";
  static constexpr const char* kTable = kNoun;
  static constexpr auto kDescribe = wire::DescribeScene;
  static constexpr auto kBody = &v1::Scene::mutable_file;
  static constexpr auto kDropBody = &v1::Scene::clear_file;
};
template <>
struct Kind<v1::Policy> {
  static constexpr const char* kNoun = "policy";
  static constexpr const char* kTable = "clone";
  static constexpr auto kBody = &v1::Policy::mutable_network;
  static constexpr auto kDropBody = &v1::Policy::clear_network;
};

// With the table in place of each {0}, and in place of {1} whether the reader, an argument, may see the row `r`.
template <class Item>
std::string For(std::string_view statement) {
  static const std::string open = RevisionIsOpen(Kind<Item>::kNoun);
  return fmt::format(fmt::runtime(statement), Kind<Item>::kTable, open);
}

template <class Item>
std::vector<Item> Select(Connection& sql, const std::string& condition, Arguments arguments) {
  std::vector<Item> items;
  for (const auto& [revision, owner, created, summary] : sql.Rows<int64_t, std::string, int64_t, std::string>(
           For<Item>("SELECT revision, owner, created, summary FROM {0}s r WHERE " + condition), arguments)) {
    Item& item = items.emplace_back(Parse<Item>(summary));
    item.set_revision(static_cast<int>(revision));
    item.set_owner(owner);
    if constexpr (FromFile<Item>) item.set_builtin(owner.empty());
    *item.mutable_create_time() = ToTimestamp(created);
  }
  return items;
}

template <class Item>
std::vector<Item> Newest(Connection& sql, const std::string& reader, const std::string& name,
                         int64_t before = kAnyRevision, int limit = 1) {
  return Select<Item>(sql, "name = ? AND revision < ? AND {1} ORDER BY revision DESC LIMIT ?",
                      {name, before, reader, limit});
}

template <class Item>
absl::Status NotFound(Connection& sql, const std::string& reader, const std::string& name, int revision) {
  const std::string noun = Kind<Item>::kNoun;
  std::vector<std::string> names;
  for (auto& [other] : sql.Rows<std::string>(For<Item>("SELECT DISTINCT name FROM {0}s r WHERE {1}"), {reader})) {
    names.push_back(std::move(other));
  }
  const std::string message =
      std::ranges::count(names, name) > 0
          ? fmt::format("the {} '{}' has no revision {}", noun, name, revision)
          : fmt::format("there is no {} '{}' on the server{}", noun, name, Suggestion(name, names));
  return wire::Failure(absl::StatusCode::kNotFound, absl::AsciiStrToUpper(noun) + "_NOT_FOUND", message,
                       {{noun, name}, {"revision", std::to_string(revision)}});
}

template <class Item>
absl::StatusOr<Item> Find(Connection& sql, const std::string& reader, const std::string& name, int revision) {
  std::vector<Item> found = Newest<Item>(sql, reader, name, revision == 0 ? kAnyRevision : int64_t{revision} + 1);
  if (found.empty() || (revision != 0 && found[0].revision() != revision)) {
    return NotFound<Item>(sql, reader, name, revision);
  }
  const auto files = sql.Rows<std::string>(For<Item>("SELECT file FROM {0}s WHERE name = ? AND revision = ?"),
                                           {name, found[0].revision()});
  auto& body = *(found[0].*Kind<Item>::kBody)();
  body = Parse<std::remove_cvref_t<decltype(body)>>(std::get<0>(files.at(0)));
  return std::move(found[0]);
}

// Returns its revision.
template <class Item>
int Insert(Connection& sql, Item item, const std::string& owner) {
  const int64_t revision = sql.Number(
      For<Item>("INSERT INTO {0}_names (name, last_revision, builtin_digest) VALUES (?, 1, '') "
                "ON CONFLICT (name) DO UPDATE SET last_revision = {0}_names.last_revision + 1 RETURNING last_revision"),
      {item.name()});
  const std::string file = (item.*Kind<Item>::kBody)()->SerializeAsString();
  (item.*Kind<Item>::kDropBody)();
  sql.Execute(For<Item>("INSERT INTO {0}s (name, revision, owner, created, summary, file) VALUES (?, ?, ?, ?, ?, ?)"),
              {item.name(), revision, owner, Now(), Bytes{item.SerializeAsString()}, Bytes{file}});
  return static_cast<int>(revision);
}

}  // namespace

template <class Item>
absl::StatusOr<Item> Revisions<Item>::Add(const Reader& owner, const Source& file)
  requires FromFile<Item>
{
  const absl::StatusOr<Item> item = Kind<Item>::kDescribe(file);
  if (!item.ok()) return item.status();
  return owner.database.Write([&](Connection& sql) -> absl::StatusOr<Item> {
    if (absl::Status allowed = CheckMayChange(sql, item->name(), owner.name); !allowed.ok()) return allowed;
    const int revision = Insert(sql, *item, owner.name);
    Inherit(sql, RevisionItem(Kind<Item>::kNoun, item->name(), revision), owner.sources);
    return Find<Item>(sql, owner.name, item->name(), revision);
  });
}

template <class Item>
absl::Status Revisions<Item>::Seed(Database& database, std::span<const Source> builtins)
  requires FromFile<Item>
{
  return database.Write([&](Connection& sql) {
    for (const Source& file : builtins) {
      const std::string digest = Digest(file.text);
      if (sql.Number(For<Item>("SELECT COUNT(*) FROM {0}_names WHERE builtin_digest = ?"), {Bytes{digest}}) > 0) {
        continue;
      }
      const absl::StatusOr<Item> item = Kind<Item>::kDescribe(file);
      if (!item.ok()) return item.status();
      const std::vector<Item> newest = Select<Item>(sql, "name = ? ORDER BY revision DESC LIMIT 1", {item->name()});
      if (newest.empty() || newest[0].builtin()) Insert(sql, *item, "");
      sql.Execute(For<Item>("UPDATE {0}_names SET builtin_digest = ? WHERE name = ?"), {Bytes{digest}, item->name()});
    }
    return absl::OkStatus();
  });
}

template <class Item>
absl::StatusOr<Item> Revisions<Item>::Get(Reader& reader, const std::string& name, int revision) {
  absl::StatusOr<Item> item =
      reader.database.Read([&](Connection& sql) { return Find<Item>(sql, reader.name, name, revision); });
  // What is built in has no owner, and is never restricted.
  if (item.ok() && !item->owner().empty()) {
    reader.sources.push_back(RevisionItem(Kind<Item>::kNoun, name, item->revision()));
  }
  return item;
}

template <class Item>
absl::StatusOr<std::vector<Item>> Revisions<Item>::List(const Reader& reader, const std::string& after, int limit) {
  return reader.database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<Item>> {
    return Select<Item>(sql,
                        "(name, revision) IN (SELECT name, MAX(revision) FROM {0}s r WHERE name > ? AND {1} "
                        "GROUP BY name ORDER BY name LIMIT ?) ORDER BY name",
                        {after, reader.name, limit});
  });
}

template <class Item>
absl::StatusOr<std::vector<Item>> Revisions<Item>::History(const Reader& reader, const std::string& name,
                                                           int64_t before, int limit) {
  return reader.database.Read([&](Connection& sql) -> absl::StatusOr<std::vector<Item>> {
    if (Newest<Item>(sql, reader.name, name).empty()) return NotFound<Item>(sql, reader.name, name, 0);
    return Newest<Item>(sql, reader.name, name, before, limit);
  });
}

template <class Item>
absl::Status Revisions<Item>::Delete(Database& database, const std::string& name, int revision,
                                     const std::string& actor) {
  return database.Write([&](Connection& sql) {
    if (absl::Status allowed = CheckMayChange(sql, name, actor); !allowed.ok()) return allowed;
    Audit(sql, actor, "delete",
          fmt::format("{} {}{}", Kind<Item>::kNoun, name, revision == 0 ? "" : fmt::format("@{}", revision)));
    const int64_t deleted =
        sql.Execute(For<Item>("DELETE FROM {0}s WHERE name = ? AND ? IN (0, revision)"), {name, revision});
    return deleted > 0 ? absl::OkStatus() : NotFound<Item>(sql, actor, name, revision);
  });
}

template <class Item>
absl::Status Revisions<Item>::CheckMayChange(Connection& sql, const std::string& name, const std::string& actor) {
  const auto first =
      sql.Row<std::string>(For<Item>("SELECT owner FROM {0}s WHERE name = ? ORDER BY revision LIMIT 1"), {name});
  if (!first) return absl::OkStatus();
  return CheckOwner(sql, actor, std::get<0>(*first), fmt::format("the {} '{}'", Kind<Item>::kNoun, name));
}

template struct Revisions<v1::Plant>;
template struct Revisions<v1::Scene>;
template struct Revisions<v1::Policy>;

absl::Status SavePlantOfJob(Connection& sql, int64_t job, v1::SavedPlant& saved) {
  const absl::StatusOr<v1::Plant> plant = wire::DescribePlant(wire::FromWire(saved.saved_file()));
  if (!plant.ok()) return plant.status();
  const std::string owner = OwnerOfJob(sql, job);
  if (absl::Status allowed = Plants::CheckMayChange(sql, plant->name(), owner); !allowed.ok()) return allowed;
  saved.clear_saved_file();
  saved.set_saved_plant(plant->name());
  saved.set_saved_revision(Insert(sql, *plant, owner));
  NoteProduct(sql, job, "plant", saved.saved_plant(), saved.saved_revision());
  return absl::OkStatus();
}

absl::Status SavePolicyOfJob(Connection& sql, int64_t job, v1::Policy& policy) {
  const std::string owner = OwnerOfJob(sql, job);
  if (absl::Status allowed = Policies::CheckMayChange(sql, policy.name(), owner); !allowed.ok()) return allowed;
  policy.set_job(job);
  // A policy outlasts a withdrawal, and the names of a study's recordings hold participants' codes.
  if (HoldsStudyData(sql, job)) {
    policy.clear_origins();
    policy.add_origins()->set_name("study data");
  }
  const int revision = Insert(sql, policy, owner);
  policy = Select<v1::Policy>(sql, "name = ? AND revision = ?", {policy.name(), revision}).at(0);
  NoteProduct(sql, job, "policy", policy.name(), revision);
  return absl::OkStatus();
}

}  // namespace understudy::store
