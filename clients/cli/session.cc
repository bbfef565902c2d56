#include "cli/session.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <grpc/support/log.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace understudy::cli {
namespace {

constexpr int kSilenceMilliseconds = 5000;  // After which a server counts as gone.

std::string Variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

// Empty if there is none.
std::string FindToken() {
  std::string token = Variable("UNDERSTUDY_TOKEN");
  if (token.empty()) {
    std::ifstream file(Variable("XDG_CONFIG_HOME", Variable("HOME") + "/.config") + "/understudy/token");
    std::getline(file, token);
  }
  absl::StripAsciiWhitespace(&token);
  // gRPC would abort on any other.
  if (!std::ranges::all_of(token, absl::ascii_isprint)) throw Failure{"the token must be printable ASCII"};
  return token;
}

bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "localhost" || host == "[::1]";
}

}  // namespace

std::shared_ptr<grpc::Channel> Session::Channel() {
  if (channel_ != nullptr) return channel_;
  address_ = Variable("UNDERSTUDY_SERVER", "127.0.0.1:50051");
  const std::string port = address_.substr(address_.rfind(':') + 1);
  if (port == address_ || port.empty() || !std::ranges::all_of(port, absl::ascii_isdigit) ||
      address_.find('/') != std::string::npos) {
    throw Failure{fmt::format("UNDERSTUDY_SERVER is '{}', but must be HOST:PORT, such as 127.0.0.1:50051", address_)};
  }
  token_ = FindToken();
  if (Variable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args*) {});  // Statuses say it all.

  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // http_proxy would capture even 127.0.0.1.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kSilenceMilliseconds);  // Really the timeout for connecting.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kSilenceMilliseconds);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 4 * kSilenceMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetMaxReceiveMessageSize(-1);  // A plant comes back with its file.
  // The token never leaves this machine in clear.
  const auto credentials = IsLoopback(address_) ? grpc::InsecureChannelCredentials() : grpc::SslCredentials({});
  return channel_ = grpc::CreateCustomChannel("dns:///" + address_, credentials, arguments);
}

std::unique_ptr<grpc::ClientContext> Session::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

void Session::Check(const grpc::Status& status) const {
  if (status.ok()) return;
  v1::Error error;
  const bool explained = error.ParseFromString(status.error_details()) && !error.details().empty();
  Failure failure = explained ? ToFailure(error) : Failure{status.error_message(), "CALL_FAILED"};
  if (status.error_code() == grpc::UNAUTHENTICATED) {
    failure.message = fmt::format(
        "the server at {} {}.\nSet UNDERSTUDY_TOKEN to the one that it was started with, or to the one in its "
        "account's "
        "~/.config/understudy/token.",
        address_, token_.empty() ? "needs a token" : "does not know this token");
    if (!explained) failure.reason = token_.empty() ? "TOKEN_MISSING" : "TOKEN_UNKNOWN";
  } else if (status.error_code() == grpc::UNAVAILABLE && !explained) {
    std::string cause = status.error_message();  // gRPC wraps it in several others.
    if (const size_t last = cause.rfind(": "); last != std::string::npos) cause.erase(0, last + 2);
    failure.message = fmt::format(
        "no server answers at {} ({}).\nStart one with 'understudy-server', or set UNDERSTUDY_SERVER to the HOST:PORT "
        "of "
        "yours.",
        address_, cause);
    failure.reason = "SERVER_UNAVAILABLE";
  }
  throw std::move(failure);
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
