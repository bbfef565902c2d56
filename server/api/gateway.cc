#include "api/gateway.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/gateway_call.h"
#include "api/gateway_json.h"
#include "api/permissions.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

using google::protobuf::MethodDescriptor;

// Of streams, and again of other calls, so that open streams never keep those out.
constexpr int kMostOpen = 512;
constexpr int kMostOpenForCaller = 256;

constexpr char kProtobufType[] = "application/protobuf";
constexpr char kProtobufProtocol[] = "understudy.protobuf";
constexpr char kJsonProtocol[] = "understudy.json";
constexpr std::string_view kTokenProtocol = "bearer.";

// Only the API's own package: gRPC's health and reflection have no guard but the gate.
const MethodDescriptor* FindMethod(const std::string& path) {
  const std::string name = path.substr(Gateway::kPath.size());
  const size_t slash = name.find('/');
  if (slash == std::string::npos) return nullptr;
  const auto* service =
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName("understudy.v1." + name.substr(0, slash));
  return service == nullptr ? nullptr : service->FindMethodByName(name.substr(slash + 1));
}

// A browser can set no header on a WebSocket, so there the token comes as a subprotocol.
std::string Authorization(const HttpRequest& request) {
  std::string authorization = request.authorization;
  for (const std::string& protocol : request.protocols) {
    std::string token;
    if (protocol.starts_with(kTokenProtocol) &&
        absl::WebSafeBase64Unescape(protocol.substr(kTokenProtocol.size()), &token)) {
      authorization = "Bearer " + token;
    }
  }
  // gRPC aborts on any other character.
  return std::ranges::all_of(authorization, absl::ascii_isprint) ? authorization : "";
}

GatewayCall::Options Negotiate(const HttpRequest& request, const MethodDescriptor* method) {
  if (!request.websocket) {
    return {.method = method, .binary = request.content_type == kProtobufType, .format = kProtobufType};
  }
  for (const std::string& protocol : request.protocols) {
    if (protocol == kProtobufProtocol || protocol == kJsonProtocol) {
      return {.method = method, .websocket = true, .binary = protocol == kProtobufProtocol, .format = protocol};
    }
  }
  return {.method = method, .websocket = true};
}

}  // namespace

HttpResponse JsonRefusal(const absl::Status& status) {
  HttpResponse response{.status = HttpStatus(status.raw_code()),
                        .body = ErrorJson(wire::ToWire(status)) + "\n",
                        .content_type = "application/json"};
  if (absl::IsUnauthenticated(status)) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Gateway::Gateway(const std::shared_ptr<grpc::Channel>& channel, const Tokens& tokens)
    : stub_(channel), tokens_(tokens) {
  for (grpc::CompletionQueue* queue : {&binary_queue_, &json_queue_, &json_queue_}) {
    threads_.emplace_back([queue] { RunGatewayCalls(*queue); });
  }
}

Gateway::~Gateway() {
  {
    const absl::MutexLock lock(&mutex_);
    for (const auto& [key, open] : open_) open.call->Abandon();
    mutex_.Await(absl::Condition(+[](decltype(open_)* open) { return open->empty(); }, &open_));
  }
  binary_queue_.Shutdown();
  json_queue_.Shutdown();
  for (std::thread& thread : threads_) thread.join();
}

HttpAnswer Gateway::Open(const HttpRequest& request) {
  if (request.method != "POST" && !request.websocket) {
    return HttpResponse{.status = 405, .body = "use POST, or a WebSocket\n", .headers = {{"Allow", "POST"}}};
  }
  const std::string authorization = Authorization(request);
  const absl::StatusOr<Caller> caller = tokens_.Authenticate(authorization);
  if (!caller.ok()) return JsonRefusal(caller.status());
  const MethodDescriptor* method = FindMethod(request.path);
  if (method == nullptr) {
    return JsonRefusal(wire::Failure(absl::StatusCode::kNotFound, "METHOD_NOT_FOUND",
                                     "there is no such method; a path is like /api/Jobs/ListJobs"));
  }
  const GatewayCall::Options options = Negotiate(request, method);
  if (options.binary && !options.websocket && method->server_streaming()) {
    return JsonRefusal(BadInput({.key = "Content-Type"}, "a stream of replies comes as JSON, or over a WebSocket"));
  }

  const auto call = std::make_shared<GatewayCall>(options);
  absl::Status admitted = Authorize(*caller, request.path.substr(kPath.size()));
  if (admitted.ok()) {
    admitted = Admit({.call = call, .caller = caller->name, .stream = request.websocket || method->server_streaming()},
                     caller->role);
  }
  if (admitted.ok()) {
    call->Start(stub_, options.binary ? binary_queue_ : json_queue_, authorization,
                [this, key = call.get()] { Release(key); });
  } else if (request.websocket) {
    call->Refuse(admitted);  // A browser would not show why a handshake failed.
  } else {
    return JsonRefusal(admitted);
  }
  return call;
}

absl::Status Gateway::Admit(const OpenCall& open, Role role) {
  const int most_own = role == Role::kParticipant ? kMostCallsOfParticipant : kMostOpenForCaller;
  const absl::MutexLock lock(&mutex_);
  int all = 0;
  int own = 0;
  for (const auto& [key, other] : open_) {
    all += other.stream == open.stream;
    own += other.stream == open.stream && other.caller == open.caller;
  }
  if (all >= kMostOpen || own >= most_own) {
    return wire::Failure(absl::StatusCode::kResourceExhausted, "TOO_MANY_CALLS",
                         fmt::format("the HTTP port takes {} {} at once, and {} of one token; close some", kMostOpen,
                                     open.stream ? "streams" : "calls", most_own));
  }
  open_[open.call.get()] = open;
  return absl::OkStatus();
}

void Gateway::Release(const GatewayCall* call) {
  const absl::MutexLock lock(&mutex_);
  open_.erase(call);
}

}  // namespace understudy::api
