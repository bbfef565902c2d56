// Plants, scenes and policies by name and revision. Wherever a revision is asked for, 0 is the newest.
// One that restrictions.h hides from a reader does not exist for them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/reader.h"
#include "understudy/v1/cloning.pb.h"
#include "understudy/v1/plants.pb.h"
#include "understudy/v1/scenes.pb.h"

namespace understudy::store {

template <class Item>
concept FromFile = requires(Item item) { item.file(); };

// `Item` is v1::Plant, v1::Scene or v1::Policy, whose network stands for its file.
template <class Item>
struct Revisions {
  // Refuses a file that is not valid, as far as it alone can tell.
  static absl::StatusOr<Item> Add(const Reader& owner, const Source& file)
    requires FromFile<Item>;

  // Adds each file that this database has not seen before, unless a user's revision of that name is the newest.
  // So a built-in one that was deleted stays deleted, until a new server brings another text for it.
  static absl::Status Seed(Database& database, std::span<const Source> builtins)
    requires FromFile<Item>;

  // A name that is not found gets a suggestion.
  static absl::StatusOr<Item> Get(Reader& reader, const std::string& name, int revision);

  // The newest revisions of the names that follow `after`, without their files.
  static absl::StatusOr<std::vector<Item>> List(const Reader& reader, const std::string& after, int limit);

  // The revisions below `before`, newest first, without their files.
  static absl::StatusOr<std::vector<Item>> History(const Reader& reader, const std::string& name, int64_t before,
                                                   int limit);

  // Here, revision 0 means all.
  static absl::Status Delete(Database& database, const std::string& name, int revision, const std::string& actor);

  // A name belongs to the owner of its oldest revision. Only they and administrators add to it or delete from it.
  static absl::Status CheckMayChange(Connection& sql, const std::string& name, const std::string& actor);
};

using Plants = Revisions<v1::Plant>;
using Scenes = Revisions<v1::Scene>;
using Policies = Revisions<v1::Policy>;

// Adds `saved_file` for the job's owner, and replaces it by its name and revision. Call it in the transaction that
// finishes the job, so that it happens once however often the job runs.
absl::Status SavePlantOfJob(Connection& sql, int64_t job, v1::SavedPlant& saved);
// Likewise, and replaces the policy by what a list would show of it.
absl::Status SavePolicyOfJob(Connection& sql, int64_t job, v1::Policy& policy);

}  // namespace understudy::store
