#include "api/call.h"

#include <grpc/grpc.h>
#include <spdlog/spdlog.h>

#include <exception>

#include "api/permissions.h"
#include "store/restrictions.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

namespace rpc = grpc::experimental;

constexpr const char* kMethodKey = ":method-name";
// Each holds a thread, and no one token may take them all.
constexpr int kMostCallsOfToken = 512;

class Namer final : public rpc::Interceptor {
 public:
  explicit Namer(const char* method) : method_(method) {}

  void Intercept(rpc::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(rpc::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      batch->GetRecvInitialMetadata()->erase(kMethodKey);  // Whatever a client sent.
      batch->GetRecvInitialMetadata()->emplace(kMethodKey, method_);
    }
    batch->Proceed();
  }

 private:
  const std::string method_;
};

class NamerFactory final : public rpc::ServerInterceptorFactoryInterface {
 public:
  rpc::Interceptor* CreateServerInterceptor(rpc::ServerRpcInfo* call) override { return new Namer(call->method()); }
};

// The first of that name.
std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto& metadata = context.client_metadata();
  const auto header = metadata.lower_bound(name);
  if (header == metadata.end() || header->first != name) return "";
  return {header->second.data(), header->second.size()};
}

absl::Status Run(const Backend& backend, grpc::ServerContext& context,
                 absl::FunctionRef<absl::Status(const Caller&)> body) {
  const std::string_view authorization = Header(context, "authorization");
  const absl::StatusOr<Caller> caller = backend.tokens.Authenticate(authorization);
  if (!caller.ok()) return caller.status();
  if (absl::Status status = Authorize(*caller, Header(context, kMethodKey)); !status.ok()) return status;
  const Tokens::Watch watch(backend.tokens, authorization, [&context](const absl::Status& why) {
    // Unlike TryCancel, this tells the client why.
    grpc_call_cancel_with_status(context.c_call(), GRPC_STATUS_UNAUTHENTICATED, std::string(why.message()).c_str(),
                                 nullptr);
  });
  if (const int most = caller->role == Role::kParticipant ? kMostCallsOfParticipant : kMostCallsOfToken;
      watch.count() > most) {
    return wire::Failure(absl::StatusCode::kResourceExhausted, "TOO_MANY_CALLS",
                         fmt::format("this token has {} calls open, which is its limit", most));
  }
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

std::unique_ptr<rpc::ServerInterceptorFactoryInterface> MethodNamer() { return std::make_unique<NamerFactory>(); }

absl::Status CheckJobIsOpen(const Backend& backend, const Caller& caller, int64_t job) {
  return backend.database.Read([&](store::Connection& sql) { return store::CheckJobIsOpen(sql, job, caller.name); });
}

}  // namespace understudy::api
