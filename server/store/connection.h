// One SQL connection, which keeps its statements prepared. Only this knows SOCI, and how a database binds bytes.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace soci {
class session;
}  // namespace soci

namespace understudy::store {

// An argument for a BLOB column. Read one as a std::string.
struct Bytes {
  std::string_view data;
};

// One for each `?` of a statement. No column is ever NULL.
using Argument = std::variant<int64_t, double, std::string_view, Bytes>;
using Arguments = std::initializer_list<Argument>;

// What a Connection throws. It never leaves the store: Database turns it back into its status.
struct StorageError {
  absl::Status status;
};

class Connection {
 public:
  explicit Connection(const std::filesystem::path& file);
  ~Connection();

  // Runs one statement, and returns how many rows it changed.
  int64_t Execute(std::string_view sql, Arguments arguments = {});

  // Every row of a query, or of a statement with RETURNING. Each of `Columns` is int64_t, double or std::string.
  template <class... Columns>
  std::vector<std::tuple<Columns...>> Rows(std::string_view sql, Arguments arguments = {}) {
    std::vector<Value> values = Query(sql, arguments, {Value(Columns())...});
    std::vector<std::tuple<Columns...>> rows;
    for (auto next = values.begin(); next != values.end();) {
      rows.push_back(std::tuple<Columns...>{std::get<Columns>(std::move(*next++))...});
    }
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

 private:
  using Value = std::variant<int64_t, double, std::string>;
  class Statement;

  // The values of all rows, one after another. `columns` shows their types.
  std::vector<Value> Query(std::string_view sql, Arguments arguments, std::initializer_list<Value> columns);

  std::unique_ptr<soci::session> session_;
  absl::flat_hash_map<std::string, std::unique_ptr<Statement>> statements_;
  int64_t changed_rows_ = 0;
};

}  // namespace understudy::store
