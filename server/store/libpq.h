// What the store's uses of PostgreSQL's client library share. All of it throws StorageError.
#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>

#include "store/connection.h"

namespace understudy::store::libpq {

struct Free {
  void operator()(PGconn* session) const { PQfinish(session); }
  void operator()(PGresult* result) const { PQclear(result); }
  void operator()(PGnotify* notice) const { PQfreemem(notice); }
  void operator()(PQconninfoOption* options) const { PQconninfoFree(options); }
};
using Session = std::unique_ptr<PGconn, Free>;
using Result = std::unique_ptr<PGresult, Free>;

// Either end of the session gives up on a silent network after about five seconds.
Session Connect(const std::string& url);

bool Succeeded(const PGresult* result);
// Of a result that did not succeed, or of the session if that is null.
absl::Status FailureOf(PGconn* session, const PGresult* result);
// Takes ownership of what a call gave, and throws unless it succeeded.
Result Checked(PGconn* session, PGresult* result);

}  // namespace understudy::store::libpq
