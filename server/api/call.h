// What every service's methods share. A service takes a Backend, and is listed in grpc_server.cc.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <grpcpp/server_context.h>

#include <memory>
#include <utility>

#include "api/site.h"
#include "api/tokens.h"
#include "jobs/queue.h"
#include "store/database.h"

namespace understudy::live {
class Flights;
class Leases;
class Stages;
class Streams;
}  // namespace understudy::live

namespace understudy::api {

struct Backend {
  const Tokens& tokens;
  store::Database& database;
  jobs::Queue& queue;
  live::Streams& streams;
  live::Leases& leases;
  live::Stages& stages;
  live::Flights& flights;
  const Site& site;
};

// Runs the body of a method for a caller whom permissions.cc allows, and sends any failure with its reason and place.
// If the token is revoked meanwhile the call ends with UNAUTHENTICATED, and the body finds it cancelled.
grpc::Status Serve(const Backend& backend, grpc::ServerContext& context,
                   absl::FunctionRef<absl::Status(const Caller&)> body);

// Refuses a job that holds data of a study of which the caller is not a member.
absl::Status CheckJobIsOpen(const Backend& backend, const Caller& caller, int64_t job);

// Tells Serve which method each call is for, which gRPC does not.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MethodNamer();

// Moves a value into the reply, or passes on its failure.
template <class Message>
absl::Status Reply(absl::StatusOr<Message> value, Message& reply) {
  if (!value.ok()) return value.status();
  reply = *std::move(value);
  return absl::OkStatus();
}

}  // namespace understudy::api
