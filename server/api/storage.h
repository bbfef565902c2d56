// Finds and opens the store that the server's options name.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

#include "api/store_options.h"
#include "store/database.h"

namespace understudy::api {

struct Storage {
  static absl::StatusOr<Storage> Find(const StoreOptions& options);

  // Makes the data folder if it is missing. If the database is in it, keeps servers out of it for as long as the result
  // is kept, or until this process ends in any way.
  absl::StatusOr<std::shared_ptr<void>> Lock() const;

  absl::StatusOr<std::unique_ptr<store::Database>> Open(bool migrate = true) const;

  std::filesystem::path backups() const { return data / "backups"; }

  std::filesystem::path data;
  store::Location location;
};

}  // namespace understudy::api
