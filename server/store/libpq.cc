#include "store/libpq.h"

#include <fmt/format.h>

#include <array>

#include "wire/error.h"

namespace understudy::store::libpq {
namespace {

// The queue's tables grow and shrink faster than statistics follow, and every query has its index, so plans are fixed.
constexpr const char* kSettings =
    "SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_user_timeout = 5000; "
    "SET lock_timeout = '30s'; SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; "
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

Session Connect(const std::string& url) {
  // What comes before the URL, which is given as dbname, is a default that the URL can change.
  const std::array<const char*, 8> names = {
      "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "application_name", "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values = {"5", "2", "1", "5000", "understudy", url.c_str(), "UTF8", nullptr};
  Session session(PQconnectdbParams(names.data(), values.data(), 1));
  if (PQstatus(session.get()) != CONNECTION_OK) throw StorageError{FailureOf(session.get(), nullptr)};
  PQsetNoticeProcessor(session.get(), [](void*, const char*) {}, nullptr);
  Checked(session.get(), PQexec(session.get(), kSettings));
  return session;
}

bool Succeeded(const PGresult* result) {
  const ExecStatusType status = PQresultStatus(result);
  return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_SINGLE_TUPLE;
}

absl::Status FailureOf(PGconn* session, const PGresult* result) {
  const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (field == nullptr) return Away(FirstLine(PQerrorMessage(session)));
  const std::string_view state = field;
  // The message's details show the values of rows, which may be secret.
  const std::string_view message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (state == "53100") return DiskFull();
  if (state == "22021" || state == "54000") {
    return wire::Failure(absl::StatusCode::kInvalidArgument, "INVALID_INPUT",
                         fmt::format("a name is too long, or a text holds a byte that is no character: {}", message));
  }
  // A lost connection, a rollback, an operator's intervention, a lock that did not come, or a fail-over.
  const bool passing = PQstatus(session) != CONNECTION_OK || state.starts_with("08") || state.starts_with("40") ||
                       state.starts_with("57") || state == "55P03" || state == "25P03" || state == "25006";
  return passing ? Away(message) : StorageFailed(message);
}

Result Checked(PGconn* session, PGresult* result) {
  Result owned(result);
  if (!Succeeded(result)) throw StorageError{FailureOf(session, result)};
  return owned;
}

}  // namespace understudy::store::libpq
