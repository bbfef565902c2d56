#include "api/call.h"

#include <spdlog/spdlog.h>

#include <exception>

#include "wire/error.h"

namespace understudy::api {
namespace {

absl::Status Run(const Backend& backend, grpc::ServerContext& context,
                 absl::FunctionRef<absl::Status(const Caller&)> body) {
  const auto& metadata = context.client_metadata();
  const auto header = metadata.lower_bound("authorization");
  const bool found = header != metadata.end() && header->first == "authorization";
  const absl::StatusOr<Caller> caller =
      backend.tokens.Authenticate(found ? std::string_view(header->second.data(), header->second.size()) : "");
  if (!caller.ok()) return caller.status();
  try {
    return body(*caller);
  } catch (const std::exception& error) {
    spdlog::error("a call failed: {}", error.what());
    return absl::InternalError("the server failed; its log says why");
  }
}

}  // namespace

grpc::Status Serve(const Backend& backend, grpc::ServerContext& context,
                   absl::FunctionRef<absl::Status(const Caller&)> body) {
  const absl::Status status = Run(backend, context, body);
  if (status.ok()) return grpc::Status::OK;
  const v1::Error error = wire::ToWire(status);
  return {static_cast<grpc::StatusCode>(error.code()), error.message(), error.SerializeAsString()};
}

}  // namespace understudy::api
