#include <limits>
#include <thread>

#include "store/backup.h"
#include "store/copy.h"
#include "store/processes.h"
#include "store/support.h"

namespace understudy::store {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using DatabaseTest = StoreTest;

constexpr const char* kThings =
    "CREATE TABLE things (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, amount BIGINT NOT NULL "
    "DEFAULT 0, mass DOUBLE PRECISION NOT NULL DEFAULT 0, data BLOB NOT NULL DEFAULT '')";

std::vector<const char*> SchemaAnd(const char* migration) {
  std::vector migrations(Schema().begin(), Schema().end());
  migrations.push_back(migration);
  return migrations;
}

TEST_F(DatabaseTest, ValuesComeBackBitForBitEvenFromABackup) {
  using Thing = std::tuple<std::string, int64_t, double, std::string>;
  std::string bytes;
  for (int i = 0; i < 512; ++i) bytes += static_cast<char>(i);
  std::vector<Thing> things = {{"", std::numeric_limits<int64_t>::min(), 0.1 + 0.2, bytes},
                               {"B?'", std::numeric_limits<int64_t>::max(), -1e-310, ""},
                               {"a", -1, std::numeric_limits<double>::infinity(), std::string(5 << 20, 'x')}};
  for (int i = 100; i < 350; ++i) things.emplace_back(fmt::format("é{}", i), i, i, "\\x00");
  const std::vector migrations = SchemaAnd(kThings);
  const auto database = Open(migrations);
  const auto all = [](Connection& sql) {
    return sql.Rows<std::string, int64_t, double, std::string>(
        "SELECT name, amount, mass, data FROM things ORDER BY 1");
  };
  EXPECT_TRUE(things == Write(*database, [&](Connection& sql) {
                for (const auto& [name, amount, mass, data] : things) {
                  sql.Execute("INSERT INTO things (name, amount, mass, data) VALUES (?, ?, ?, ?)",
                              {name, amount, mass, Bytes{data}});
                }
                return all(sql);
              }));

  const std::unique_ptr<Connection> backup = Location(Backup(location, folder, "", migrations).value()).Connect();
  EXPECT_TRUE(things == all(*backup));
  Execute(*database, "DELETE FROM things");
  EXPECT_TRUE(things == Write(*database, [&](Connection& sql) {
                CopyAllTables(*backup, sql);
                return all(sql);
              }));
  EXPECT_EQ(Number(*database, "INSERT INTO things (name) VALUES ('new') RETURNING id"), things.size() + 1);
}

TEST_F(DatabaseTest, AggregatesAreNumbers) {
  const auto database = Open(SchemaAnd(kThings));
  Execute(*database, "INSERT INTO things (name, amount) VALUES ('a', -9007199254740993), ('b', 3), ('c', 20000)");
  EXPECT_EQ(Number(*database, "SELECT SUM(amount) FROM things"), -9007199254720990);
  EXPECT_EQ(Number(*database, "SELECT -7"), -7);
  EXPECT_THAT(
      Write(*database,
            [](Connection& sql) { return sql.Rows<double>("SELECT AVG(amount) FROM things WHERE amount > 0"); }),
      ElementsAre(std::tuple(10001.5)));
}

TEST_F(DatabaseTest, WritersOfSeveralProcessesTakeTurnsAndOneFailureHarmsNoOther) {
  const std::vector migrations = SchemaAnd(kThings);
  const std::array databases = {Open(migrations), Open(migrations)};
  Execute(*databases[0], "INSERT INTO things (name) VALUES ('count')");
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&database = *databases.at(i % 2), fails = i >= 4] {
      for (int round = 0; round < 20; ++round) {
        const absl::Status status = database.Write([&](Connection& sql) {
          sql.Execute("UPDATE things SET amount = ?", {sql.Number("SELECT amount FROM things") + 1});
          if (fails) sql.Execute("INSERT INTO things (name) VALUES (?)", {"count"});
          return absl::OkStatus();
        });
        if (IsAway(status)) {
          --round;  // The other process kept SQLite busy.
        } else {
          EXPECT_EQ(status.ok(), !fails) << status;
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(Number(*databases[1], "SELECT amount FROM things"), 4 * 20);
}

TEST_F(DatabaseTest, AWriteThatThrowsIsUndoneAndHoldsUpNoOther) {
  const auto database = Open(SchemaAnd(kThings));
  const absl::Status status = database->Write([](Connection& sql) {
    sql.Execute("INSERT INTO things (name) VALUES ('half done')");
    sql.Number("SELECT amount FROM things WHERE name = 'missing'");
    return absl::OkStatus();
  });
  EXPECT_FALSE(status.ok());
  EXPECT_EQ(Number(*database, "SELECT COUNT(*) FROM things"), 0);
}

TEST_F(DatabaseTest, AMigrationComesAfterABackupAndIsAllOrNothing) {
  Execute(*Open(), "INSERT INTO shares (owner, used) VALUES ('ann', 7)");
  EXPECT_FALSE(std::filesystem::exists(folder / "backups"));
  const std::vector faulty = SchemaAnd("UPDATE shares SET used = 0; SELECT * FROM missing");
  EXPECT_FALSE(Database::Open(location, folder / "other", faulty).ok());

  const std::vector next = SchemaAnd("UPDATE shares SET used = used + 1");
  const absl::Status no_backup = Database::Open(location, "/dev/null/backups", next).status();
  EXPECT_THAT(std::string(no_backup.message()), HasSubstr("cannot back up"));
  EXPECT_THAT(std::string(Database::Open(location, "", next).status().message()), HasSubstr("older format"));
  EXPECT_EQ(Number(*Open(next), "SELECT used FROM shares"), 8);
  EXPECT_EQ(Number(*Open(next), "SELECT used FROM shares"), 8);
  const std::vector<std::filesystem::path> backups(std::filesystem::directory_iterator(folder / "backups"), {});
  ASSERT_EQ(backups.size(), 1);
  EXPECT_EQ(Number(*Database::Open(backups[0]).value(), "SELECT used FROM shares"), 7);

  EXPECT_THAT(std::string(Database::Open(location, folder).status().message()), HasSubstr("use a newer server"));
}

TEST_F(DatabaseTest, AMigrationWaitsUntilOlderServersHaveStopped) {
  const auto older = Open();
  Write(*older, [](Connection& sql) {
    RecordProcess(sql, "rack-1:42", 1, std::numeric_limits<int64_t>::max());
    return 0;
  });
  const std::vector next = SchemaAnd(kThings);
  EXPECT_THAT(std::string(Database::Open(location, folder, next).status().message()), HasSubstr("rack-1:42"));
  Execute(*older, "UPDATE processes SET lease_end = 1");
  EXPECT_TRUE(Database::Open(location, folder, next).ok());
}

TEST(LocationTest, APasswordIsNeverShown) {
  EXPECT_EQ(Location::OfUrl("postgres://ann:secret%40@db.invalid:5/lab?sslpassword=secret")->name(),
            "postgresql://db.invalid:5/lab");
  for (const char* url : {"postgresql://ann:my@secret@db.invalid/lab", "postgresql://ann:12/secret@db.invalid/lab",
                          "postgresql://ann:secret/x?a=@db.invalid/lab", "password=secret"}) {
    const std::string message(Location::OfUrl(url).status().message());
    EXPECT_THAT(message, HasSubstr("must be like")) << url;
    EXPECT_THAT(message, ::testing::Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace understudy::store
