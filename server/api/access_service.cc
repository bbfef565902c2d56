#include "api/access_service.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/pages.h"
#include "store/audit.h"
#include "understudy/v1/access.grpc.pb.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

using google::protobuf::Empty;

absl::Status CheckTokenName(const std::string& name) {
  const auto plain = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c); };
  const auto allowed = [&](char c) { return plain(c) || std::string_view(".-_@").find(c) != std::string_view::npos; };
  if (!name.empty() && name.size() <= 64 && plain(name[0]) && std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return BadInput({.key = "name"}, "must be 1 to 64 of a-z, 0-9 and '.-_@', starting with a letter or digit");
}

class AccessService final : public v1::Access::Service {
 public:
  explicit AccessService(const Backend& backend) : backend_(backend) {}

  grpc::Status GetCaller(grpc::ServerContext* context, const Empty*, v1::Token* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      reply->set_name(caller.name);
      reply->set_role(static_cast<v1::Token::Role>(caller.role));
      reply->set_subject(caller.subject);
      return absl::OkStatus();
    });
  }

  grpc::Status CreateToken(grpc::ServerContext* context, const v1::CreateTokenRequest* request,
                           v1::Invitation* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const std::string& name = request->name();
      const v1::Token::Role role = request->role();
      if (absl::Status status = CheckTokenName(name); !status.ok()) return status;
      if (!v1::Token::Role_IsValid(role) || role == v1::Token::ROLE_UNSPECIFIED || role == v1::Token::PARTICIPANT) {
        return BadInput({.key = "role"}, "must be administrator, researcher, robot or metrics reader");
      }
      const absl::StatusOr<std::string> secret = backend_.database.Write([&](store::Connection& sql) {
        store::Audit(sql, caller.name, "create",
                     fmt::format("token {} ({})", name, absl::AsciiStrToLower(v1::Token::Role_Name(role))));
        return store::MakeToken(sql, {.name = name, .role = static_cast<Role>(role)});
      });
      if (!secret.ok()) return secret.status();
      *reply = backend_.site.Invitation();
      reply->set_name(name);
      reply->set_token(*secret);
      return absl::OkStatus();
    });
  }

  grpc::Status ListTokens(grpc::ServerContext* context, const v1::ListTokensRequest* request,
                          v1::ListTokensResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      const absl::StatusOr<Page> page = Page::Read(request->page_size(), request->page_token(), "tokens");
      if (!page.ok()) return page.status();
      auto tokens = store::ListTokens(backend_.database, page->after(), page->limit());
      if (!tokens.ok()) return tokens.status();
      reply->set_next_page_token(
          page->Fill(*std::move(tokens), *reply->mutable_tokens(), [](const v1::Token& each) { return each.name(); }));
      return absl::OkStatus();
    });
  }

  grpc::Status RevokeToken(grpc::ServerContext* context, const v1::RevokeTokenRequest* request, Empty*) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const std::string& name = request->name();
      if (absl::Status status = CheckTokenName(name); !status.ok()) return status;
      if (name == kFirstTokenName || name == caller.name) {
        return wire::Failure(absl::StatusCode::kFailedPrecondition, "TOKEN_IN_USE",
                             name == kFirstTokenName
                                 ? "to replace the first token, start the server with another UNDERSTUDY_TOKEN"
                                 : "a token cannot revoke itself; ask another administrator");
      }
      const absl::Status revoked = backend_.database.Write([&](store::Connection& sql) {
        store::Audit(sql, caller.name, "revoke", "token " + name);
        if (store::RevokeToken(sql, name)) return absl::OkStatus();
        // What was typed is not repeated, since it may be the secret.
        return wire::Failure(absl::StatusCode::kNotFound, "TOKEN_NOT_FOUND", "no token has that name");
      });
      if (revoked.ok()) backend_.tokens.Refresh();
      return revoked;
    });
  }

  grpc::Status ListAuditLog(grpc::ServerContext* context, const v1::ListAuditLogRequest* request,
                            v1::ListAuditLogResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      const absl::StatusOr<Page> page = Page::Read(request->page_size(), request->page_token(), "audit");
      if (!page.ok()) return page.status();
      auto entries = store::ListAudit(backend_.database, page->before(), page->limit());
      if (!entries.ok()) return entries.status();
      reply->set_next_page_token(page->Fill(*std::move(entries), *reply->mutable_entries(),
                                            [](const v1::AuditEntry& entry) { return std::to_string(entry.id()); }));
      return absl::OkStatus();
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAccessService(const Backend& backend) {
  return std::make_unique<AccessService>(backend);
}

}  // namespace understudy::api
