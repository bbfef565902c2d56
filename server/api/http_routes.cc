#include "api/http_routes.h"

#include <absl/time/clock.h>
#include <prometheus/gauge.h>
#include <prometheus/text_serializer.h>

#include "api/gateway.h"
#include "api/http_console.h"
#include "api/http_origin.h"
#include "api/permissions.h"
#include "api/sessions_service.h"
#include "jobs/instruments.h"
#include "live/streams.h"

namespace understudy::api {
namespace {

HttpResponse Refusal(unsigned code, const absl::Status& status) {
  return {.status = code, .body = std::string(status.message()) + "\n"};
}

HttpResponse Health(jobs::Queue& queue) {
  if (queue.board().closed()) return {.status = 503, .body = "stopping\n"};
  if (!queue.List(v1::Job::STATE_UNSPECIFIED, 0, 1).ok()) return {.status = 503, .body = "no database\n"};
  return {.body = "ok\n"};
}

// What is measured only when asked for.
std::vector<prometheus::MetricFamily> Readings(const Site& site, const std::filesystem::path& data) {
  prometheus::Registry readings;
  std::error_code error;
  if (const auto free = std::filesystem::space(data, error).available; !error) {
    jobs::AddGauge(readings, "understudy_disk_free_bytes", "Free space on the data folder's disk.")
        .Set(static_cast<double>(free));
  }
  if (const absl::Time now = absl::Now(); site.certificates() != nullptr) {
    jobs::AddGauge(readings, "understudy_certificate_seconds_left", "Until the certificate for browsers expires.")
        .Set(absl::ToDoubleSeconds(site.certificates()->Current(now)->general.expires - now));
  }
  return readings.Collect();
}

HttpResponse Metrics(const Tokens& tokens, jobs::Queue& queue, const Site& site, const prometheus::Registry& registry,
                     const std::filesystem::path& data, const HttpRequest& request) {
  const absl::StatusOr<Caller> caller = tokens.Authenticate(request.authorization);
  if (!caller.ok()) {
    HttpResponse response = Refusal(401, caller.status());
    response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  }
  if (const absl::Status status = Authorize(*caller, "/metrics"); !status.ok()) return Refusal(403, status);
  if (const absl::Status status = queue.Measure(); !status.ok()) return Refusal(503, status);
  const prometheus::TextSerializer text;
  return {.body = text.Serialize(registry.Collect()) + text.Serialize(Readings(site, data)),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse AuthorityFile(const Site& site) {
  std::string certificate = site.BrowserAuthority();
  if (certificate.empty()) return {.status = 404, .body = "this server has no authority of its own\n"};
  return {.body = std::move(certificate), .content_type = "application/x-x509-ca-cert"};
}

}  // namespace

HttpHandler MonitoringRoutes(const Tokens& tokens, jobs::Queue& queue, const Site& site,
                             const prometheus::Registry& registry, const std::filesystem::path& data) {
  return [&tokens, &queue, &site, &registry, data](const HttpRequest& request) -> HttpAnswer {
    if (request.method == "GET" && request.path == "/healthz") return Health(queue);
    if (request.method == "GET" && request.path == "/metrics")
      return Metrics(tokens, queue, site, registry, data, request);
    return HttpResponse{.status = 404, .body = "this port serves /healthz and /metrics\n"};
  };
}

HttpHandler HttpRoutes(const Backend& backend, const prometheus::Registry& registry,
                       const std::shared_ptr<grpc::Channel>& channel, const std::filesystem::path& data) {
  const auto gateway = std::make_shared<Gateway>(channel, backend.tokens);
  const HttpHandler monitoring = MonitoringRoutes(backend.tokens, backend.queue, backend.site, registry, data);
  return [backend, gateway, monitoring](const HttpRequest& request) -> HttpAnswer {
    // Probes and scrapers use whatever name their network gives the server.
    if (request.method == "GET" && (request.path == "/healthz" || request.path == "/metrics")) {
      backend.streams.metrics().Publish();
      return monitoring(request);
    }
    if (const absl::Status status = CheckOrigin(request, backend.site.hosts()); !status.ok()) {
      return JsonRefusal(status);
    }
    if (request.path.starts_with(Gateway::kPath)) return gateway->Open(request);
    if (request.method == "POST" && request.path == "/sign-in") {
      const absl::StatusOr<std::string> session = SignIn(backend, request.authorization);
      return session.ok() ? HttpResponse{.body = *session} : JsonRefusal(session.status());
    }
    if (request.method != "GET") {
      return HttpResponse{.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET, HEAD"}}};
    }
    return request.path == "/authority.crt" ? AuthorityFile(backend.site) : ServeConsole(request.path);
  };
}

}  // namespace understudy::api
