// An empty place for a store: a SQLite file, or a new database on the PostgreSQL server whose URL, which must have
// options, is in UNDERSTUDY_TEST_POSTGRES. tests/e2e/test_cluster.py runs these tests so.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "store/database.h"
#include "store/values.h"

namespace understudy::store {

class StoreTest : public ::testing::Test {
 protected:
  ~StoreTest() override { std::filesystem::remove_all(folder); }

  // Each stands for another process.
  std::unique_ptr<Database> Open(Migrations migrations = Schema()) const {
    return Database::Open(location, folder / "backups", migrations).value();
  }

  // The value of a body that cannot fail.
  template <class Body>
  static auto Write(Database& database, const Body& body) {
    using Value = std::invoke_result_t<Body, Connection&>;
    return database.Write([&](Connection& sql) -> absl::StatusOr<Value> { return body(sql); }).value();
  }
  static int64_t Number(Database& database, std::string_view query) {
    return Write(database, [&](Connection& sql) { return sql.Number(query); });
  }
  static void Execute(Database& database, std::string_view statement) {
    Write(database, [&](Connection& sql) { return sql.Execute(statement); });
  }

  const std::filesystem::path folder = NewFolder();
  const Location location = NewLocation();

 private:
  static std::filesystem::path NewFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "understudy-store-XXXXXX";
    return mkdtemp(pattern.data());
  }

  Location NewLocation() const {
    const char* server = std::getenv("UNDERSTUDY_TEST_POSTGRES");
    if (server == nullptr) return Location(folder / "understudy.db");
    const std::string name = fmt::format("test{}", Now());
    Location::OfUrl(server)->Connect()->Execute("CREATE DATABASE " + name);
    return Location::OfUrl(fmt::format("{}&dbname={}", server, name)).value();
  }
};

}  // namespace understudy::store
