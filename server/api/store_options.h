#pragma once

#include <filesystem>
#include <string>

namespace understudy::api {

struct StoreOptions {
  std::filesystem::path data;  // Empty for the account's own data folder.
  std::string database;        // The URL of a PostgreSQL database, or empty for SQLite in the data folder.
};

}  // namespace understudy::api
