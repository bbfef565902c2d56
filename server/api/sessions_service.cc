#include "api/sessions_service.h"

#include <fmt/format.h>

#include "understudy/v1/sessions.grpc.pb.h"

namespace understudy::api {
namespace {

constexpr int kLinkMinutes = 10;
constexpr absl::Duration kSessionLife = absl::Hours(12);

std::string_view SecretOf(std::string_view authorization) { return authorization.substr(authorization.find(' ') + 1); }

class SessionsService final : public v1::Sessions::Service {
 public:
  explicit SessionsService(const Backend& backend) : backend_(backend) {}

  grpc::Status CreateSignInLink(grpc::ServerContext* context, const google::protobuf::Empty*,
                                v1::SignInLink* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<std::string> code = backend_.database.Write(
          [&](store::Connection& sql) { return store::MakeSignIn(sql, caller.name, absl::Minutes(kLinkMinutes)); });
      if (!code.ok()) return code.status();
      reply->set_url(fmt::format("{}/#code={}", backend_.site.ConsoleUrl(), *code));
      reply->set_minutes(kLinkMinutes);
      return absl::OkStatus();
    });
  }

  grpc::Status SignOut(grpc::ServerContext* context, const google::protobuf::Empty*,
                       google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller&) {
      const grpc::string_ref header = context->client_metadata().lower_bound("authorization")->second;
      return backend_.database.Write([&](store::Connection& sql) {
        store::EndSession(sql, SecretOf({header.data(), header.size()}));
        return absl::OkStatus();
      });
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSessionsService(const Backend& backend) {
  return std::make_unique<SessionsService>(backend);
}

absl::StatusOr<std::string> SignIn(const Backend& backend, std::string_view authorization) {
  return backend.database.Write(
      [&](store::Connection& sql) { return store::RedeemSignIn(sql, SecretOf(authorization), kSessionLife); });
}

}  // namespace understudy::api
