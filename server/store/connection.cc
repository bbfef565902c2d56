#include "store/connection.h"

#include <fmt/format.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <utility>

#include "wire/error.h"

namespace understudy::store {
namespace {

// SOCI's what() shows the bound values, which may be secret, so only the database's own message is kept.
[[noreturn]] void Rethrow(const soci::soci_error& error) {
  const auto* sqlite = dynamic_cast<const soci::sqlite3_soci_error*>(&error);
  if (sqlite != nullptr && sqlite->result() == SQLITE_FULL) {
    throw StorageError{wire::Failure(absl::StatusCode::kResourceExhausted, "DISK_FULL", "the server's disk is full")};
  }
  throw StorageError{wire::Failure(absl::StatusCode::kUnavailable, "STORAGE_FAILED",
                                   "the server's database failed: " + error.get_error_message())};
}

// SOCI's own blob type is not portable. SQLite takes bytes, NUL included, as text that is cast.
std::string WithPlaceholders(std::string_view sql, Arguments arguments) {
  std::string text;
  for (const Argument& argument : arguments) {
    const size_t mark = sql.find('?');
    const std::string name = fmt::format(":p{}", &argument - arguments.begin());
    text += sql.substr(0, mark);
    text += std::holds_alternative<Bytes>(argument) ? fmt::format("CAST({} AS BLOB)", name) : name;
    sql.remove_prefix(mark + 1);
  }
  return text.append(sql);
}

}  // namespace

class Connection::Statement {
 public:
  Statement(soci::session& session, std::string_view sql, Arguments arguments, std::initializer_list<Value> columns)
      : inputs_(arguments.size()), outputs_(columns.size()), statement_(session) {
    Load(arguments);
    for (Slot& slot : inputs_) std::visit([&](auto& value) { statement_.exchange(soci::use(value)); }, slot);
    for (size_t i = 0; i < columns.size(); ++i) {
      std::visit([&](const auto& example) { outputs_[i] = example; }, columns.begin()[i]);
      std::visit([&](auto& value) { statement_.exchange(soci::into(value)); }, outputs_[i]);
    }
    statement_.alloc();
    statement_.prepare(WithPlaceholders(sql, arguments));
    statement_.define_and_bind();
  }

  // Reads to the end, since a statement left half-read would hold its snapshot and block a commit.
  std::vector<Value> Run(Arguments arguments) {
    Load(arguments);
    std::vector<Value> values;
    for (bool found = statement_.execute(true); found && !outputs_.empty(); found = statement_.fetch()) {
      for (Slot& slot : outputs_) std::visit([&](auto& value) { values.emplace_back(std::move(value)); }, slot);
    }
    for (Slot& slot : inputs_) {
      if (auto* text = std::get_if<std::string>(&slot)) std::string().swap(*text);
    }
    return values;
  }

  int64_t changed_rows() { return statement_.get_affected_rows(); }

 private:
  // Where SOCI finds an argument or leaves a column, in the types that it knows.
  using Slot = std::variant<long long, double, std::string>;  // NOLINT(google-runtime-int)

  void Load(Arguments arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      std::visit([&](const auto& value) { Assign(inputs_[i], value); }, arguments.begin()[i]);
    }
  }
  static void Assign(Slot& slot, int64_t value) { slot.emplace<0>(value); }
  static void Assign(Slot& slot, double value) { slot = value; }
  static void Assign(Slot& slot, std::string_view value) { slot.emplace<std::string>(value); }
  static void Assign(Slot& slot, Bytes value) { Assign(slot, value.data); }

  std::vector<Slot> inputs_;
  std::vector<Slot> outputs_;
  soci::statement statement_;
};

Connection::Connection(const std::filesystem::path& file) {
  // SOCI has no way to quote every path, so this is a URI with each byte escaped.
  const std::vector<unsigned char> path(file.native().begin(), file.native().end());
  const std::string parameters = fmt::format("db=file:%{:02x} timeout=5", fmt::join(path, "%"));
  try {
    session_ = std::make_unique<soci::session>(soci::sqlite3, parameters);
  } catch (const soci::soci_error& error) {
    Rethrow(error);
  }
}

Connection::~Connection() = default;

int64_t Connection::Execute(std::string_view sql, Arguments arguments) {
  Query(sql, arguments, {});
  return changed_rows_;
}

std::vector<Connection::Value> Connection::Query(std::string_view sql, Arguments arguments,
                                                 std::initializer_list<Value> columns) {
  const absl::string_view key(sql.data(), sql.size());
  try {
    std::unique_ptr<Statement>& statement = statements_[key];
    if (!statement) statement = std::make_unique<Statement>(*session_, sql, arguments, columns);
    std::vector<Value> values = statement->Run(arguments);
    changed_rows_ = statement->changed_rows();
    return values;
  } catch (const soci::soci_error& error) {
    statements_.erase(key);
    Rethrow(error);
  }
}

}  // namespace understudy::store
