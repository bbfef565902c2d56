// Where a store is: in a SQLite file, or in a PostgreSQL database.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>

#include "store/connection.h"

namespace understudy::store {

class Location {
 public:
  explicit Location(const std::filesystem::path& file) : name_(file.string()) {}
  static absl::StatusOr<Location> OfUrl(const std::string& url);

  // Throws StorageError.
  std::unique_ptr<Connection> Connect() const;

  // Whether it is PostgreSQL, which several servers can share.
  bool shared() const { return !url_.empty(); }
  // The file's path, or the URL without its secrets.
  const std::string& name() const { return name_; }
  // May hold a password, so never show it.
  const std::string& url() const { return url_; }

  // The same failure, said of this place.
  absl::Status Blame(const absl::Status& status) const;

 private:
  std::string name_;
  std::string url_;
};

}  // namespace understudy::store
