#include "api/server.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <unistd.h>

#include "api/account.h"
#include "api/grpc_server.h"
#include "api/http_routes.h"
#include "jobs/supervisor.h"
#include "live/flights.h"
#include "live/streams.h"
#include "model/builtin.h"
#include "store/revisions.h"

namespace understudy::api {
namespace {

namespace fs = std::filesystem;

// Makes the folder and locks it until the returned descriptor is closed, or this process ends in any way.
absl::StatusOr<int> LockFolder(const fs::path& folder) {
  if (absl::Status status = MakePrivateFolder(folder); !status.ok()) return status;
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the folder " + folder.string());
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  const int error = errno;
  close(descriptor);
  if (error != EWOULDBLOCK) return absl::ErrnoToStatus(error, "cannot lock the folder " + folder.string());
  return absl::FailedPreconditionError(
      fmt::format("another server is using {}; stop it, or choose another folder with --data", folder.string()));
}

}  // namespace

absl::Status RunServer(const ServerOptions& options, absl::FunctionRef<void()> wait) {
  const absl::StatusOr<Address> grpc_address = ReadLoopbackAddress(options.listen);
  if (!grpc_address.ok()) return grpc_address.status();
  const absl::StatusOr<Address> http_address = ReadLoopbackAddress(options.http);
  if (!http_address.ok()) return http_address.status();
  const absl::StatusOr<fs::path> data =
      options.data.empty() ? AccountFolder("XDG_DATA_HOME", ".local/share") : fs::absolute(options.data);
  if (!data.ok()) return data.status();
  const absl::StatusOr<int> lock = LockFolder(*data);
  if (!lock.ok()) return lock.status();
  const absl::Cleanup unlock = [&] { close(*lock); };

  const fs::path file = *data / "understudy.db";
  const auto database = store::Database::Open(file);
  if (!database.ok()) {
    return {database.status().code(), fmt::format("{}: {}", file.string(), std::string(database.status().message()))};
  }
  if (absl::Status status = store::Plants::Seed(**database, model::BuiltinPlants()); !status.ok()) return status;
  if (absl::Status status = store::Scenes::Seed(**database, model::BuiltinScenes()); !status.ok()) return status;
  const auto tokens = Tokens::Load(**database);
  if (!tokens.ok()) return tokens.status();

  prometheus::Registry registry;
  jobs::Queue queue(**database, registry, options.workers);
  live::Streams streams(queue, *data / "kernels", registry);
  live::Flights flights(queue, streams.stages(), registry);
  Site site(*grpc_address, *http_address);
  const Backend backend{.tokens = **tokens,
                        .database = **database,
                        .queue = queue,
                        .streams = streams,
                        .leases = streams.leases(),
                        .stages = streams.stages(),
                        .flights = flights,
                        .site = site};
  const auto grpc = GrpcServer::Start(*grpc_address, backend, registry);
  if (!grpc.ok()) return grpc.status();
  HttpOptions http_options{.address = *http_address};
  if (site.http_uses_tls()) http_options.secure = [&site](ssl_ctx_st* context) { site.Secure(context); };
  const auto http = HttpServer::Start(http_options, HttpRoutes(backend, registry, (*grpc)->InProcessChannel()));
  if (!http.ok()) return http.status();
  site.SetPorts((*grpc)->address().port, (*http)->address().port);
  // Made last so that it stops first, which ends the watches that would keep gRPC waiting.
  const auto supervisor = jobs::Supervisor::Start(
      queue, options.workers, {.kernel_cache = *data / "kernels", .time_limit = options.time_limit});
  if (!supervisor.ok()) return supervisor.status();

  spdlog::info("Understudy {}, data in {}, workers: {}", jobs::ServerVersion(), data->string(), options.workers);
  spdlog::info("serving gRPC on {}, HTTP on {}", ToString((*grpc)->address()), ToString((*http)->address()));
  wait();
  spdlog::info("stopping");
  flights.Drain(absl::Now() + absl::Seconds(options.drain));
  return absl::OkStatus();
}

}  // namespace understudy::api
