#include "understudy/connection.h"

#include <arpa/inet.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace understudy::client {
namespace {

// After which a server is asked whether it is there. It gets four times as long to answer, which must stay above the
// 5 s for which gRPC may leave an idle connection unread.
constexpr int kSilenceMilliseconds = 5000;
constexpr int kLargestInvitation = 64 << 10;

std::string Variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

v1::Error Describe(grpc::StatusCode code, const std::string& reason, const std::string& message) {
  v1::Error error;
  error.set_code(code);
  error.set_message(message);
  error.add_details()->mutable_info()->set_reason(reason);
  return error;
}

std::string ConfigFolder() { return Variable("XDG_CONFIG_HOME", Variable("HOME") + "/.config") + "/understudy/"; }

bool Exists(const std::string& file) { return access(file.c_str(), F_OK) == 0; }

std::string CheckedToken(std::string token) {
  constexpr const char* kSpace = " \t\r\n";
  token.erase(token.find_last_not_of(kSpace) + 1);
  token.erase(0, token.find_first_not_of(kSpace));
  // gRPC would abort on any other.
  if (!std::all_of(token.begin(), token.end(), [](char c) { return c >= ' ' && c <= '~'; })) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", "the token must be printable ASCII");
  }
  return token;
}

std::string CheckedAddress(const std::string& address) {
  const std::string port = address.substr(address.rfind(':') + 1);
  if (port == address || port.empty() || port.find_first_not_of("0123456789") != std::string::npos ||
      address.find('/') != std::string::npos) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT",
                (address == Variable("UNDERSTUDY_SERVER") ? "UNDERSTUDY_SERVER is '" : "the address is '") + address +
                    "', but must be HOST:PORT, such as 127.0.0.1:50051");
  }
  return address;
}

bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "localhost" || host == "[::1]";
}

v1::Invitation Find(std::string address, std::string token) {
  if (address.empty()) address = Variable("UNDERSTUDY_SERVER");
  if (token.empty()) token = Variable("UNDERSTUDY_TOKEN");
  v1::Invitation found;
  if (const std::string named = Variable("UNDERSTUDY_INVITATION"); !named.empty()) {
    found = ReadInvitation(named);
  } else if (Exists(InvitationFile())) {
    found = ReadInvitation(InvitationFile());
    if (!address.empty() && address != found.address()) found.Clear();
  }
  if (address.empty()) address = found.address().empty() ? "127.0.0.1:50051" : found.address();
  if (found.address().empty()) {
    // This account's servers leave such a file while they speak TLS. Its token goes to no other server.
    const std::string local = ConfigFolder() + "local/" + CheckedAddress(address) + ".json";
    if (Exists(local)) found = ReadInvitation(local);
    if (std::ifstream file(ConfigFolder() + "token"); Exists(local) || IsLoopback(address)) {
      std::getline(file, *found.mutable_token());
    }
  }
  found.set_address(address);
  if (!token.empty()) found.set_token(token);
  return found;
}

}  // namespace

v1::Invitation ReadInvitation(const std::string& file) {
  std::ifstream stream(file);
  if (!stream)
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", "cannot read " + file + ": " + std::strerror(errno));
  std::string text(kLargestInvitation, '\0');
  text.resize(stream.read(text.data(), kLargestInvitation).gcount());
  text.erase(0, text.find('{'));  // Such as a byte-order mark.
  v1::Invitation invitation;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  // The parser's own message could quote the token.
  if (!google::protobuf::util::JsonStringToMessage(text, &invitation, options).ok() || invitation.address().empty()) {
    throw Error(grpc::INVALID_ARGUMENT, "INVALID_INPUT", file + " is not an invitation, as 'understudy invite' writes");
  }
  return invitation;
}

std::string InvitationFile() { return ConfigFolder() + "invitation.json"; }

Error::Error(grpc::StatusCode code, const std::string& reason, const std::string& message)
    : Error(Describe(code, reason, message)) {}

std::string Error::reason() const { return details_.details().empty() ? "" : details_.details(0).info().reason(); }

Connection::Connection(const std::string& address, const std::string& token) : Connection(Find(address, token)) {}

Connection::Connection(const v1::Invitation& invitation)
    : address_(CheckedAddress(invitation.address())), token_(CheckedToken(invitation.token())) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // http_proxy would capture even 127.0.0.1.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kSilenceMilliseconds);  // Really the timeout for connecting.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kSilenceMilliseconds);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 4 * kSilenceMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);             // They would keep a copy of every tick.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // So that one connection's upload holds up no other.
  arguments.SetMaxReceiveMessageSize(-1);                   // A plant comes back with its file.
  grpc::SslCredentialsOptions trusted;
  trusted.pem_root_certs = invitation.authority();
  if (!invitation.authority().empty()) arguments.SetSslTargetNameOverride("understudy.internal");
  // The token never leaves this machine in clear.
  const bool plain = invitation.authority().empty() && IsLoopback(address_);
  const auto credentials = plain ? grpc::InsecureChannelCredentials() : grpc::SslCredentials(trusted);
  channel_ = grpc::CreateCustomChannel("dns:///" + address_, credentials, arguments);
}

std::unique_ptr<grpc::ClientContext> Connection::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

Error Connection::Explain(const grpc::Status& status) const {
  v1::Error error;
  const bool explained = error.ParseFromString(status.error_details()) && !error.details().empty();
  if (status.error_code() == grpc::UNAUTHENTICATED) {
    const bool revoked = status.error_message().find("revoked") != std::string::npos;
    const std::string reason = revoked ? "TOKEN_REVOKED" : token_.empty() ? "TOKEN_MISSING" : "TOKEN_UNKNOWN";
    return {grpc::UNAUTHENTICATED, explained ? Error(error).reason() : reason,
            "the server at " + address_ +
                (revoked          ? " has revoked this token"
                 : token_.empty() ? " needs a token"
                                  : " does not know this token") +
                ".\nAsk its administrator for an invitation and install it with 'understudy join', or set "
                "UNDERSTUDY_TOKEN."};
  }
  if (explained) return Error(error);
  if (status.error_code() != grpc::UNAVAILABLE) return {status.error_code(), "CALL_FAILED", status.error_message()};
  std::string cause = status.error_message();  // gRPC wraps it in several others.
  if (cause.find("certificate verify failed") != std::string::npos || cause.find("Peer name") != std::string::npos) {
    return {grpc::UNAVAILABLE, "SERVER_UNTRUSTED",
            "the server at " + address_ +
                " has a certificate that this client does not trust.\nAsk its administrator for an invitation, and "
                "install it with 'understudy join'."};
  }
  if (const size_t last = cause.rfind(": "); last != std::string::npos) cause.erase(0, last + 2);
  return {grpc::UNAVAILABLE, "SERVER_UNAVAILABLE",
          "no server answers at " + address_ + " (" + cause +
              ").\nStart one with 'understudy-server', or set UNDERSTUDY_SERVER to the HOST:PORT of yours."};
}

}  // namespace understudy::client
