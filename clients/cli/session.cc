#include "cli/session.h"

#include <grpc/support/log.h>

#include <cstdlib>

namespace understudy::cli {

Session::Session(bool json) : json_(json) {
  if (std::getenv("GRPC_VERBOSITY") == nullptr)
    gpr_set_log_function([](gpr_log_func_args*) {});  // Statuses say it all.
}

const client::Connection& Session::Connection() { return connection_ ? *connection_ : connection_.emplace(); }

void Session::Check(const grpc::Status& status) {
  if (!status.ok()) throw ToFailure(Connection().Explain(status).details());
}

Failure ToFailure(const v1::Error& error) {
  Failure failure{error.message()};
  for (const v1::Error::Detail& detail : error.details()) {
    failure.reason = detail.info().reason();
    failure.metadata = {detail.info().metadata().begin(), detail.info().metadata().end()};
  }
  return failure;
}

}  // namespace understudy::cli
