// Plant files by name and revision. Wherever a revision is asked for, 0 is the newest.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/database.h"
#include "understudy/v1/plants.pb.h"

namespace understudy::store {

// Refuses a file that is not a valid plant.
absl::StatusOr<v1::Plant> AddPlant(Database& database, const Source& file, const std::string& owner);

// Adds `saved_file` for the job's owner, and replaces it by its name and revision. Call it in the transaction that
// finishes the job, so that it happens once however often the job runs.
absl::Status SavePlantOfJob(Connection& sql, int64_t job, v1::SavedPlant& saved);

// Adds each file that this database has not seen before, unless a user's revision of that name is the newest.
// So a built-in plant that was deleted stays deleted, until a new server brings another text for it.
absl::Status SeedPlants(Database& database, std::span<const Source> builtins);

// A name that is not found gets a suggestion.
absl::StatusOr<v1::Plant> GetPlant(Database& database, const std::string& name, int revision);

// The newest revisions of the names that follow `after`, without their files.
absl::StatusOr<std::vector<v1::Plant>> ListPlants(Database& database, const std::string& after, int limit);

// The revisions below `before`, newest first, without their files.
absl::StatusOr<std::vector<v1::Plant>> ListRevisions(Database& database, const std::string& name, int64_t before,
                                                     int limit);

// Here, revision 0 means all.
absl::Status DeletePlant(Database& database, const std::string& name, int revision);

}  // namespace understudy::store
