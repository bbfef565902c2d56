#include "store/copy.h"

#include <fmt/format.h>

#include <vector>

namespace understudy::store {
namespace {

constexpr size_t kRowsAtOnce = 100;
constexpr size_t kBytesAtOnce = 4 << 20;

// SQLite's catalogue describes both.
Connection& Catalogue(Connection& from, Connection& to) { return from.shared() ? to : from; }

// Inserts many rows with one statement, since each costs a round trip to PostgreSQL.
class Inserter {
 public:
  Inserter(Connection& to, const std::string& table, const std::string& names, std::vector<bool> binary)
      : to_(to), binary_(std::move(binary)) {
    const std::string row = fmt::format("({})", fmt::join(std::string(binary_.size(), '?'), ", "));
    const auto statement = [&](size_t rows) {
      return fmt::format("INSERT INTO {} ({}) VALUES {} ON CONFLICT DO NOTHING", table, names,
                         fmt::join(std::vector(rows, row), ", "));
    };
    one_ = statement(1);
    many_ = statement(kRowsAtOnce);
  }

  void Add(std::span<Connection::Value> row) {
    for (Connection::Value& value : row) {
      if (const auto* text = std::get_if<std::string>(&value)) bytes_ += text->size();
      values_.push_back(std::move(value));
    }
    if (Full() || bytes_ >= kBytesAtOnce) Flush();
  }

  void Flush() {
    std::vector<Argument> arguments;
    for (const Connection::Value& value : values_) {
      if (binary_[arguments.size() % binary_.size()]) {
        arguments.emplace_back(Bytes{std::get<std::string>(value)});
      } else {
        std::visit([&](const auto& plain) { arguments.emplace_back(plain); }, value);
      }
    }
    const size_t step = Full() ? arguments.size() : binary_.size();
    for (size_t first = 0; first < arguments.size(); first += step) {
      to_.Run(Full() ? many_ : one_, std::span(arguments).subspan(first, step), {}, [](auto) {});
    }
    values_.clear();
    bytes_ = 0;
  }

 private:
  bool Full() const { return values_.size() == kRowsAtOnce * binary_.size(); }

  Connection& to_;
  const std::vector<bool> binary_;  // For each column.
  std::string one_;
  std::string many_;
  std::vector<Connection::Value> values_;
  size_t bytes_ = 0;
};

std::string Sequence(Connection& sql, const std::string& table) {
  return std::get<0>(sql.Rows<std::string>("SELECT pg_get_serial_sequence(table_name, column_name) "
                                           "FROM information_schema.columns WHERE table_schema = current_schema() "
                                           "AND table_name = ? AND is_identity = 'YES'",
                                           {table})
                         .at(0));
}

int64_t LastId(Connection& sql, const std::string& table) {
  if (!sql.shared()) return sql.Number("SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = ?", {table});
  return sql.Number("SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM " + Sequence(sql, table));
}

void RaiseLastId(Connection& sql, const std::string& table, int64_t id) {
  if (id <= LastId(sql, table)) return;
  if (sql.shared()) {
    sql.Execute("SELECT setval(CAST(? AS regclass), ?)", {Sequence(sql, table), id});
  } else {
    sql.Execute("DELETE FROM sqlite_sequence WHERE name = ?", {table});
    sql.Execute("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", {table, id});
  }
}

}  // namespace

void MergeTable(Connection& from, Connection& to, const std::string& table) {
  std::vector<std::string> names;
  std::vector<Connection::Value> row;
  std::vector<bool> binary;
  for (const auto& [name, type] :
       Catalogue(from, to).Rows<std::string, std::string>("SELECT name, type FROM pragma_table_info(?)", {table})) {
    names.push_back(name);
    binary.push_back(type == "BLOB");
    if (type == "TEXT" || type == "BLOB") {
      row.emplace_back(std::string());
    } else {
      type == "DOUBLE PRECISION" ? row.emplace_back(0.0) : row.emplace_back(int64_t{0});
    }
  }
  const std::string columns = fmt::to_string(fmt::join(names, ", "));
  Inserter inserter(to, table, columns, std::move(binary));
  from.Run(fmt::format("SELECT {} FROM {}", columns, table), {}, row, [&](auto values) { inserter.Add(values); });
  inserter.Flush();
}

void CopyAllTables(Connection& from, Connection& to) {
  // Reading a large table elsewhere is no sign of a process that has stalled.
  if (to.shared()) to.Execute("SET LOCAL idle_in_transaction_session_timeout = 0");
  // In the order of their making, in which each follows those that it refers to.
  const auto tables = Catalogue(from, to).Rows<std::string, int64_t>(
      "SELECT name, sql LIKE '% AUTOINCREMENT%' FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' "
      "ORDER BY rowid");
  for (auto table = tables.rbegin(); table != tables.rend(); ++table) to.Execute("DELETE FROM " + std::get<0>(*table));
  for (const auto& [table, numbered] : tables) {
    if (table != "processes") MergeTable(from, to, table);
    if (numbered != 0) RaiseLastId(to, table, LastId(from, table));
  }
}

}  // namespace understudy::store
