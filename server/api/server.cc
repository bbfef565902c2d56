#include "api/server.h"

#include <spdlog/spdlog.h>

#include "api/grpc_server.h"
#include "api/http_routes.h"
#include "api/storage.h"
#include "jobs/supervisor.h"
#include "live/flights.h"
#include "live/streams.h"
#include "model/builtin.h"
#include "store/revisions.h"
#include "store/trials.h"

namespace understudy::api {
namespace {

absl::StatusOr<std::unique_ptr<jobs::Supervisor>> StartWorkers(const ServerOptions& options, const Storage& storage,
                                                               jobs::Queue& queue) {
  auto supervisor = jobs::Supervisor::Start(queue, options.workers,
                                            {.kernel_cache = storage.data / "kernels",
                                             .time_limit = options.time_limit,
                                             .memory_limit = options.memory_limit});
  if (!supervisor.ok()) return supervisor;
  spdlog::info("Understudy {}, data in {}, workers: {}", jobs::ServerVersion(),
               storage.location.shared() ? storage.location.name() : storage.data.string(), options.workers);
  return supervisor;
}

HttpOptions HttpOptionsOf(const Address& address, const Site& site) {
  HttpOptions options{.address = address};
  if (site.http_uses_tls()) options.secure = [&site](ssl_ctx_st* context) { site.Secure(context); };
  return options;
}

// A worker-only process's port for probes and scrapers.
struct Monitor {
  std::unique_ptr<Tokens> tokens;
  std::unique_ptr<Site> site;
  std::unique_ptr<HttpServer> http;
};

absl::StatusOr<Monitor> StartMonitor(const ServerOptions& options, const Storage& storage, jobs::Queue& queue,
                                     const prometheus::Registry& registry) {
  if (options.http.empty()) return Monitor();
  const absl::StatusOr<Address> address = ReadAddress(options.http);
  if (!address.ok()) return address.status();
  auto tokens = Tokens::Read(queue.database());
  if (!tokens.ok()) return tokens.status();
  auto site = Site::Make(*address, *address, options.site, queue.database());
  if (!site.ok()) return site.status();
  auto http = HttpServer::Start(HttpOptionsOf(*address, **site),
                                MonitoringRoutes(**tokens, queue, **site, registry, storage.data));
  if (!http.ok()) return http.status();
  spdlog::info("serving HTTP on {}", ToString((*http)->address()));
  return Monitor{*std::move(tokens), *std::move(site), *std::move(http)};
}

absl::Status RunWorkers(const ServerOptions& options, absl::FunctionRef<void()> wait) {
  const absl::StatusOr<Storage> storage = Storage::Find(options.store);
  if (!storage.ok()) return storage.status();
  if (!storage->location.shared()) {
    return absl::InvalidArgumentError("--worker-only needs --database, since only PostgreSQL can be shared");
  }
  const auto lock = storage->Lock();
  if (!lock.ok()) return lock.status();
  // A worker's folder may not outlast it, so it is no place for the backup that a migration needs.
  const auto database = storage->Open(/*migrate=*/false);
  if (!database.ok()) return database.status();

  prometheus::Registry registry;
  jobs::Queue queue(**database, registry, options.workers, absl::Seconds(options.lease));
  const absl::StatusOr<Monitor> monitor = StartMonitor(options, *storage, queue, registry);
  if (!monitor.ok()) return monitor.status();
  const auto supervisor = StartWorkers(options, *storage, queue);
  if (!supervisor.ok()) return supervisor.status();
  spdlog::info("working on the queue");
  wait();
  spdlog::info("stopping");
  return absl::OkStatus();
}

}  // namespace

absl::Status RunServer(const ServerOptions& options, absl::FunctionRef<void()> wait) {
  if (options.worker_only) return RunWorkers(options, wait);
  const absl::StatusOr<Address> grpc_address = ReadAddress(options.listen);
  if (!grpc_address.ok()) return grpc_address.status();
  const absl::StatusOr<Address> http_address = ReadAddress(options.http);
  if (!http_address.ok()) return http_address.status();
  const absl::StatusOr<Storage> storage = Storage::Find(options.store);
  if (!storage.ok()) return storage.status();
  const auto lock = storage->Lock();
  if (!lock.ok()) return lock.status();
  const auto database = storage->Open();
  if (!database.ok()) return database.status();

  if (absl::Status status = store::Plants::Seed(**database, model::BuiltinPlants()); !status.ok()) return status;
  if (absl::Status status = store::Scenes::Seed(**database, model::BuiltinScenes()); !status.ok()) return status;
  if (!storage->location.shared()) {
    if (absl::Status status = store::InterruptOpenTrials(**database); !status.ok()) return status;
  }
  const auto tokens = Tokens::Load(**database);
  if (!tokens.ok()) return tokens.status();
  const auto made = Site::Make(*grpc_address, *http_address, options.site, **database);
  if (!made.ok()) return made.status();
  Site& site = **made;

  prometheus::Registry registry;
  jobs::Queue queue(**database, registry, options.workers, absl::Seconds(options.lease));
  live::Venue venue(queue, storage->data / "kernels");
  live::Streams streams(venue, registry);
  live::Flights flights(venue, registry);
  const Backend backend{.tokens = **tokens,
                        .database = **database,
                        .queue = queue,
                        .streams = streams,
                        .leases = streams.leases(),
                        .stages = venue.stages,
                        .flights = flights,
                        .site = site};
  const auto grpc = GrpcServer::Start(*grpc_address, options.buffer_limit << 20, backend, registry);
  if (!grpc.ok()) return grpc.status();
  const auto http = HttpServer::Start(HttpOptionsOf(*http_address, site),
                                      HttpRoutes(backend, registry, (*grpc)->InProcessChannel(), storage->data));
  if (!http.ok()) return http.status();
  site.SetPorts((*grpc)->address().port, (*http)->address().port);
  // Made last so that it stops first, which ends the watches that would keep gRPC waiting.
  const auto supervisor = StartWorkers(options, *storage, queue);
  if (!supervisor.ok()) return supervisor.status();

  if (site.certificates() != nullptr) spdlog::info("using TLS off loopback; the console is at {}", site.ConsoleUrl());
  spdlog::info("serving gRPC on {}, HTTP on {}", ToString((*grpc)->address()), ToString((*http)->address()));
  wait();
  spdlog::info("stopping");
  venue.Drain(absl::Now() + absl::Seconds(options.drain));
  return absl::OkStatus();
}

}  // namespace understudy::api
