#include "store/sqlite.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>

#include "store/values.h"

namespace understudy::store {
namespace {

constexpr int kBusyMilliseconds = 5000;

// SQLite takes a null pointer for NULL, whatever the length.
const char* Start(std::string_view text) { return text.empty() ? "" : text.data(); }

int Bind(sqlite3_stmt* to, int place, int64_t value) { return sqlite3_bind_int64(to, place, value); }
int Bind(sqlite3_stmt* to, int place, double value) { return sqlite3_bind_double(to, place, value); }
int Bind(sqlite3_stmt* to, int place, std::string_view value) {
  return sqlite3_bind_text64(to, place, Start(value), value.size(), SQLITE_STATIC, SQLITE_UTF8);
}
int Bind(sqlite3_stmt* to, int place, Bytes value) {
  return sqlite3_bind_blob64(to, place, Start(value.data), value.data.size(), SQLITE_STATIC);
}

void Fetch(sqlite3_stmt* from, int column, int64_t& value) { value = sqlite3_column_int64(from, column); }
void Fetch(sqlite3_stmt* from, int column, double& value) { value = sqlite3_column_double(from, column); }
void Fetch(sqlite3_stmt* from, int column, std::string& value) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(from, column));
  value.assign(std::string_view(bytes, sqlite3_column_bytes(from, column)));
}

class Sqlite final : public Connection {
 public:
  explicit Sqlite(const std::filesystem::path& file) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    Check(code);
    sqlite3_busy_timeout(opened, kBusyMilliseconds);
    const std::string settings = fmt::format(
        "PRAGMA journal_size_limit = {}; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; "
        "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY",
        kLongestLog);
    Check(sqlite3_exec(opened, settings.c_str(), nullptr, nullptr, nullptr));
  }

  int64_t Run(std::string_view sql, std::span<const Argument> arguments, std::span<Value> columns,
              RowReader read) override {
    sqlite3_stmt* statement = Prepared(sql);
    // A statement left half-read would hold its snapshot and block a commit.
    const absl::Cleanup reset = [&] {
      sqlite3_reset(statement);
      sqlite3_clear_bindings(statement);
    };
    for (int i = 0; i < std::ssize(arguments); ++i) {
      Check(std::visit([&](auto value) { return Bind(statement, i + 1, value); }, arguments[i]));
    }
    while (Check(sqlite3_step(statement)) == SQLITE_ROW) {
      for (int i = 0; i < std::ssize(columns); ++i) {
        if (sqlite3_column_type(statement, i) == SQLITE_NULL) throw StorageError{StorageFailed("a value is NULL")};
        std::visit([&](auto& value) { Fetch(statement, i, value); }, columns[i]);
      }
      read(columns);
    }
    return sqlite3_changes64(database_.get());
  }

  // A deferred transaction would fail at once, whatever the timeout, if another process wrote after its first read.
  void Begin(Access access) override { Execute(access == Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE"); }
  int64_t Clock() const override { return Now(); }
  bool shared() const override { return false; }

 private:
  struct Close {
    void operator()(sqlite3* database) const { sqlite3_close(database); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  sqlite3_stmt* Prepared(std::string_view sql) {
    std::unique_ptr<sqlite3_stmt, Close>& statement = statements_[absl::string_view(sql.data(), sql.size())];
    if (!statement) {
      sqlite3_stmt* made = nullptr;
      Check(sqlite3_prepare_v3(database_.get(), sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                               &made, nullptr));
      statement.reset(made);
    }
    return statement.get();
  }

  int Check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
    const int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(database_.get()) : 0;
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT) throw StorageError{DiskFull()};
    const char* message = sqlite3_errmsg(database_.get());
    throw StorageError{code == SQLITE_BUSY ? Away(message) : StorageFailed(message)};
  }

  std::unique_ptr<sqlite3, Close> database_;
  absl::flat_hash_map<std::string, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace

std::unique_ptr<Connection> ConnectToSqlite(const std::filesystem::path& file) {
  return std::make_unique<Sqlite>(file);
}

void UseWriteAheadLog(Connection& sqlite) { sqlite.Execute("PRAGMA journal_mode = WAL"); }

int64_t CopyLog(Connection& sqlite) {
  const auto [busy, pages] = sqlite.Rows<int64_t, int64_t>("PRAGMA wal_checkpoint(PASSIVE)").at(0);
  return pages * sqlite.Number("PRAGMA page_size");
}

void CopyLogOnCommit(Connection& sqlite, bool on) {
  sqlite.Execute(on ? "PRAGMA wal_autocheckpoint = 1000" : "PRAGMA wal_autocheckpoint = 0");
}

}  // namespace understudy::store
