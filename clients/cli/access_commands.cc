#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "understudy/v1/access.grpc.pb.h"

namespace understudy::cli {
namespace {

struct AccessOptions {
  std::string name;
  std::string role = "researcher";
  std::string split;
  std::string address;
  int limit = 100;
};

std::string RoleName(v1::Token::Role role) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(v1::Token::Role_Name(role)), {{"_", "-"}});
}

std::string InvitationText(const v1::Invitation& invitation) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  std::string text;
  std::ignore = google::protobuf::util::MessageToJsonString(invitation, &text, options);
  return text;
}

// For its owner alone, as is any folder that has to be made for it.
OutputFile PrivateFile(const std::filesystem::path& file) {
  umask(S_IRWXG | S_IRWXO);
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  return OutputFile(file);
}

bool Invite(Session& session, const AccessOptions& options) {
  v1::CreateTokenRequest request;
  request.set_name(ValidUtf8(options.name));
  v1::Token::Role role{};
  if (!v1::Token::Role_Parse(absl::StrReplaceAll(absl::AsciiStrToUpper(options.role), {{"-", "_"}}), &role)) {
    throw UsageFailure("--role must be administrator, researcher, robot or metrics-reader");
  }
  request.set_role(role);
  if (!options.split.empty()) {
    OutputFile token = PrivateFile(options.split + "/token");
    OutputFile authority = PrivateFile(options.split + "/authority.pem");
    const v1::Invitation invitation = session.Call(&v1::Access::Stub::CreateToken, request);
    token.Write(invitation.token());
    token.Commit();
    authority.Write(invitation.authority());
    authority.Commit();
    Tell(fmt::format("Wrote {} and {}.", token.path(), authority.path()));
    if (session.json()) JsonObject().Add("succeeded", true).Print();
    return true;
  }
  const v1::Invitation invitation = session.Call(&v1::Access::Stub::CreateToken, request);
  if (struct stat out{}; fstat(STDOUT_FILENO, &out) == 0 && S_ISREG(out.st_mode))
    fchmod(STDOUT_FILENO, S_IRUSR | S_IWUSR);
  std::fputs(InvitationText(invitation).c_str(), stdout);
  Tell(
      fmt::format("This holds the secret token of {}, which is not shown again. They install it with\n"
                  "  understudy join FILE",
                  invitation.name()));
  if (invitation.authority().empty()) {
    Tell("The server listens on loopback only; for other machines, start it with --listen 0.0.0.0:50051.");
  } else if (invitation.address().starts_with("localhost:")) {
    Tell("The server knows itself only as localhost, so on another machine add --address HOST:PORT.");
  }
  return true;
}

bool ShowCaller(Session& session) {
  const v1::Token caller = session.Call(&v1::Access::Stub::GetCaller, google::protobuf::Empty());
  const std::string& address = session.Connection().address();
  if (session.json()) {
    JsonObject().Add("name", caller.name()).Add("role", RoleName(caller.role())).Add("address", address).Print();
  } else {
    Print(fmt::format("This account connects to {} as {} ({}).", address, caller.name(), RoleName(caller.role())));
  }
  return true;
}

bool Join(Session& session, const AccessOptions& options) {
  v1::Invitation invitation = client::ReadInvitation(options.name);
  if (!options.address.empty()) invitation.set_address(ValidUtf8(options.address));
  session.Use(invitation);
  session.Call(&v1::Access::Stub::GetCaller, google::protobuf::Empty());  // One that does not work replaces nothing.
  OutputFile file = PrivateFile(client::InvitationFile());
  file.Write(InvitationText(invitation));
  file.Commit();
  return ShowCaller(session);
}

bool ListTokens(Session& session) {
  const auto tokens = session.ListAll(&v1::Access::Stub::ListTokens, v1::ListTokensRequest(),
                                      [](const auto& page) -> auto& { return page.tokens(); });
  if (session.json()) {
    JsonObject().Add("tokens", tokens).Print();
    return true;
  }
  std::vector<Row> rows = {{"name", "role", "made"}};
  for (const v1::Token& token : tokens) {
    rows.push_back({token.name(), RoleName(token.role()), LocalTime(token.create_time())});
  }
  PrintRows(std::move(rows));
  return true;
}

bool RevokeToken(Session& session, const std::string& name) {
  v1::RevokeTokenRequest request;
  request.set_name(ValidUtf8(name));
  session.Call(&v1::Access::Stub::RevokeToken, request);
  if (session.json()) {
    JsonObject().Add("succeeded", true).Add("revoked", name).Print();
  } else {
    Print(fmt::format("Revoked {}.", name));
  }
  return true;
}

bool ShowAuditLog(Session& session, int limit) {
  if (limit < 1) throw UsageFailure("--limit must be at least 1");
  v1::ListAuditLogRequest request;
  const auto entries = session.ListFirst(limit, &v1::Access::Stub::ListAuditLog, request,
                                         [](const auto& page) -> auto& { return page.entries(); });
  if (session.json()) {
    JsonObject().Add("entries", entries).Print();
    return true;
  }
  std::vector<Row> rows = {{"time", "who", "action", "object"}};
  for (const v1::AuditEntry& entry : entries) {
    rows.push_back({LocalTime(entry.time()), entry.actor(), entry.action(), entry.object()});
  }
  PrintRows(std::move(rows));
  return true;
}

}  // namespace

void AddAccessCommands(Command& program) {
  auto& options = program.Make<AccessOptions>();

  Command invite = program.Add("invite", "Print all that a new colleague or robot needs: address, certificate, token");
  invite.Argument("NAME", options.name, "For the token, and as the owner of their work");
  invite.Option("--role", "ROLE", options.role, "researcher (the default), robot, metrics-reader or administrator");
  invite.Option("--split", "DIR", options.split, "Write the files token and authority.pem instead, for other programs");
  invite.Does([&](Session& session) { return Invite(session, options); });

  Command join = program.Add("join", "Install an invitation for this account's CLI, C++ and Python clients");
  join.Argument("FILE", options.name, "What 'understudy invite' printed");
  join.Option("--address", "HOST:PORT", options.address, "Where this machine reaches the server, if elsewhere");
  join.Does([&](Session& session) { return Join(session, options); });

  program.Add("whoami", "Show the server, name and role that this account connects with").Does(ShowCaller);

  Command tokens = program.Add("tokens", "List and revoke tokens; 'invite' makes them");
  tokens.Add("list", "List every token but participants'").Does(ListTokens);
  Command revoke = tokens.Add("revoke", "Revoke a token, and end its open streams and browser sessions");
  revoke.Argument("NAME", options.name, "Of the token");
  revoke.Does([&](Session& session) { return RevokeToken(session, options.name); });

  Command audit = program.Add("audit", "List who exported or deleted what, and changes to access, newest first");
  audit.Option("--limit", "N", options.limit, "How many entries (100)");
  audit.Does([&](Session& session) { return ShowAuditLog(session, options.limit); });
}

}  // namespace understudy::cli
