// One SQL connection, which keeps its statements prepared. The same statements run on SQLite and on PostgreSQL.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace understudy::store {

// An argument for a BLOB column. Read one as a std::string.
struct Bytes {
  std::string_view data;
};

// One for each `?` of a statement. No column is ever NULL.
using Argument = std::variant<int64_t, double, std::string_view, Bytes>;
using Arguments = std::initializer_list<Argument>;

// What a Connection throws. It never leaves the store: Catching turns it back into its status.
struct StorageError {
  absl::Status status;
};
// Any standard exception becomes a failure too, since one that escaped a commit would leave every later write waiting.
absl::Status Catching(absl::FunctionRef<absl::Status()> work);

absl::Status DiskFull();
absl::Status StorageFailed(std::string_view cause);
// The database cannot be reached or is busy, which passes. A write that fails so may still have been committed.
absl::Status Away(std::string_view cause);
bool IsAway(const absl::Status& status);

enum class Access : uint8_t {
  kRead,       // One snapshot.
  kWrite,      // The only writer, among all processes.
  kWriteRows,  // Never beside a kWrite, but on PostgreSQL beside others of its kind, so it must lock rows.
};

class Connection {
 public:
  using Value = std::variant<int64_t, double, std::string>;
  using RowReader = absl::FunctionRef<void(std::span<Value>)>;

  virtual ~Connection() = default;

  // Runs one statement, and returns how many rows it changed.
  int64_t Execute(std::string_view sql, Arguments arguments = {}) {
    return Run(sql, arguments, {}, [](std::span<Value>) {});
  }

  // Every row of a query, or of a statement with RETURNING. Each of `Columns` is int64_t, double or std::string.
  template <class... Columns>
  std::vector<std::tuple<Columns...>> Rows(std::string_view sql, Arguments arguments = {}) {
    std::array<Value, sizeof...(Columns)> columns = {Value(Columns())...};
    std::vector<std::tuple<Columns...>> rows;
    Run(sql, arguments, columns, [&](std::span<Value> row) {
      auto next = row.begin();
      rows.push_back(std::tuple<Columns...>{std::get<Columns>(std::move(*next++))...});
    });
    return rows;
  }

  template <class... Columns>
  std::optional<std::tuple<Columns...>> Row(std::string_view sql, Arguments arguments = {}) {
    auto rows = Rows<Columns...>(sql, arguments);
    if (rows.empty()) return std::nullopt;
    return std::move(rows.front());
  }

  // The value of a query that always gives one number.
  int64_t Number(std::string_view sql, Arguments arguments = {}) {
    return std::get<0>(Rows<int64_t>(sql, arguments).at(0));
  }

  // Puts each row in `columns`, as the types that those hold, and calls `read`, which must not use this connection.
  // Returns how many rows the statement changed.
  virtual int64_t Run(std::string_view sql, std::span<const Argument> arguments, std::span<Value> columns,
                      RowReader read) = 0;

  // Ended by executing COMMIT or ROLLBACK.
  virtual void Begin(Access access) = 0;
  // Within a write: the time, as Now() gives it, by the database's clock, on which all processes agree.
  virtual int64_t Clock() const = 0;
  // Whether this is PostgreSQL, which several servers can share.
  virtual bool shared() const = 0;
};

}  // namespace understudy::store
