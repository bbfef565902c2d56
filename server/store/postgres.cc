#include "store/postgres.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <endian.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "store/libpq.h"

namespace understudy::store {
namespace {

// From PostgreSQL's catalogue pg_type.
constexpr Oid kBytea = 17, kInt8 = 20, kText = 25, kFloat8 = 701, kNumeric = 1700;
constexpr std::array<Oid, std::variant_size_v<Argument>> kArgumentTypes = {kInt8, kFloat8, kText, kBytea};

// The advisory lock makes a kWrite the only writer. A process that is paused or cut off while it holds the lock would
// stop all others, so PostgreSQL ends its session.
std::string BeginWrite(std::string_view lock) {
  return fmt::format(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'; "
      "SELECT {}(8461811179916129652); SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
      lock);
}

std::string WithPlaceholders(std::string_view sql, size_t count) {
  std::string text;
  for (size_t i = 1; i <= count; ++i) {
    const size_t mark = sql.find('?');
    text += fmt::format("{}${}", sql.substr(0, mark), i);
    sql.remove_prefix(mark + 1);
  }
  return text.append(sql);
}

// The binary form of an argument. That of a number is kept in `word`.
std::string_view Encode(int64_t value, uint64_t& word) {
  word = htobe64(value);
  return {reinterpret_cast<const char*>(&word), sizeof word};
}
std::string_view Encode(double value, uint64_t& word) { return Encode(std::bit_cast<int64_t>(value), word); }
std::string_view Encode(std::string_view value, uint64_t& /*word*/) { return value.empty() ? "" : value; }
std::string_view Encode(Bytes value, uint64_t& word) { return Encode(value.data, word); }

// Big-endian and signed, of one to eight bytes.
int64_t Integer(std::string_view bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return static_cast<int64_t>(be64toh(word)) >> (8 * (sizeof word - bytes.size()));
}

// What SUM and AVG of integers give: 16-bit words with the count of digits, the weight of the first, the sign and the
// scale, and then the digits in base 10,000.
long double Numeric(std::string_view bytes) {
  const auto word = [&](int64_t i) { return Integer(bytes.substr(2 * i, 2)); };
  long double value = 0;
  for (int64_t i = 0; i < word(0); ++i) value += word(4 + i) * std::pow(10000.0L, word(1) - i);
  return word(2) == 0 ? value : -value;
}

template <class Number>
void Decode(Oid type, std::string_view bytes, Number& value) {
  if (type == kText || type == kBytea) throw StorageError{StorageFailed("a value is not a number")};
  if (type == kNumeric) {
    value = static_cast<Number>(Numeric(bytes));
  } else if (type == kFloat8) {
    value = static_cast<Number>(std::bit_cast<double>(Integer(bytes)));
  } else {
    value = static_cast<Number>(Integer(bytes));
  }
}
void Decode(Oid /*type*/, std::string_view bytes, std::string& value) { value = bytes; }

class Postgres final : public Connection {
 public:
  explicit Postgres(const std::string& url) : session_(libpq::Connect(url)) {}

  int64_t Run(std::string_view sql, std::span<const Argument> arguments, std::span<Value> columns,
              RowReader read) override {
    Send(Prepared(sql, arguments), arguments);
    const absl::Cleanup drain = [&] {
      while (libpq::Result(PQgetResult(session_.get()))) {
      }
    };
    while (true) {
      const libpq::Result result = libpq::Checked(session_.get(), PQgetResult(session_.get()));
      if (PQresultStatus(result.get()) != PGRES_SINGLE_TUPLE) {
        int64_t changed = 0;
        return absl::SimpleAtoi(PQcmdTuples(result.get()), &changed) ? changed : 0;
      }
      for (int i = 0; i < std::ssize(columns); ++i) {
        if (PQgetisnull(result.get(), 0, i) != 0) throw StorageError{StorageFailed("a value is NULL")};
        const std::string_view bytes(PQgetvalue(result.get(), 0, i), PQgetlength(result.get(), 0, i));
        std::visit([&](auto& value) { Decode(PQftype(result.get(), i), bytes, value); }, columns[i]);
      }
      read(columns);
    }
  }

  void Begin(Access access) override {
    if (access == Access::kRead) {
      Execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      return;
    }
    const std::string begin =
        BeginWrite(access == Access::kWrite ? "pg_advisory_xact_lock" : "pg_advisory_xact_lock_shared");
    clock_ = std::stoll(PQgetvalue(libpq::Checked(session_.get(), PQexec(session_.get(), begin.c_str())).get(), 0, 0));
  }

  int64_t Clock() const override { return clock_; }
  bool shared() const override { return true; }

 private:
  // Returns the statement's name.
  std::string Prepared(std::string_view sql, std::span<const Argument> arguments) {
    std::pair<std::string, std::vector<Oid>> key;
    key.first = sql;
    for (const Argument& argument : arguments) key.second.push_back(kArgumentTypes.at(argument.index()));
    if (const auto known = names_.find(key); known != names_.end()) return known->second;
    const std::string name = fmt::format("s{}", names_.size());
    libpq::Checked(session_.get(),
                   PQprepare(session_.get(), name.c_str(), WithPlaceholders(sql, arguments.size()).c_str(),
                             static_cast<int>(arguments.size()), key.second.data()));
    return names_[std::move(key)] = name;
  }

  void Send(const std::string& name, std::span<const Argument> arguments) {
    const int count = static_cast<int>(arguments.size());
    std::vector<uint64_t> words(count);
    std::vector<const char*> starts(count);
    std::vector<int> lengths(count);
    const std::vector<int> binary(count, 1);
    for (int i = 0; i < count; ++i) {
      const std::string_view bytes = std::visit([&](auto value) { return Encode(value, words[i]); }, arguments[i]);
      starts[i] = bytes.data();
      lengths[i] = static_cast<int>(bytes.size());
    }
    if (PQsendQueryPrepared(session_.get(), name.c_str(), count, starts.data(), lengths.data(), binary.data(), 1) ==
        0) {
      throw StorageError{libpq::FailureOf(session_.get(), nullptr)};
    }
    PQsetSingleRowMode(session_.get());
  }

  const libpq::Session session_;
  absl::flat_hash_map<std::pair<std::string, std::vector<Oid>>, std::string> names_;
  int64_t clock_ = 0;
};

}  // namespace

std::unique_ptr<Connection> ConnectToPostgres(const std::string& url) { return std::make_unique<Postgres>(url); }

absl::StatusOr<std::string> PublicUrl(const std::string& url) {
  const absl::Status malformed = absl::InvalidArgumentError(
      "--database must be like postgresql://USER:PASSWORD@HOST:PORT/NAME, with any '@', '/' or '%' of the password "
      "written as %40, %2F or %25");
  if (!url.starts_with("postgresql://") && !url.starts_with("postgres://")) return malformed;
  // libpq's own message would quote the URL.
  const std::unique_ptr<PQconninfoOption, libpq::Free> options(PQconninfoParse(url.c_str(), nullptr));
  if (!options) return malformed;
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) parts[option->keyword] = option->val;
  }
  const std::string& port = parts["port"];
  const std::string place = fmt::format("{}{}{}/{}", parts["host"], port.empty() ? "" : ":", port, parts["dbname"]);
  if (place.find('@') != std::string::npos || port.find_first_not_of("0123456789,") != std::string::npos) {
    return malformed;
  }
  return "postgresql://" + place;
}

}  // namespace understudy::store
