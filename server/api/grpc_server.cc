#include "api/grpc_server.h"

#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <array>
#include <chrono>

#include "api/access_service.h"
#include "api/call_metrics.h"
#include "api/control_service.h"
#include "api/flights_service.h"
#include "api/gate.h"
#include "api/jobs_service.h"
#include "api/participation_service.h"
#include "api/plants_service.h"
#include "api/policies_service.h"
#include "api/recordings_service.h"
#include "api/report_service.h"
#include "api/robots_service.h"
#include "api/scenes_service.h"
#include "api/sessions_service.h"
#include "api/studies_service.h"

namespace understudy::api {
namespace {

constexpr std::array kServices = {
    MakeAccessService,     MakeJobsService,    MakePlantsService,        MakePoliciesService,
    MakeRecordingsService, MakeReportsService, MakeRobotsService,        MakeScenesService,
    MakeSessionsService,   MakeStudiesService, MakeParticipationService,
};

constexpr int kLargestRequest = 64 << 20;
constexpr int kSilenceMilliseconds = 60'000;  // Before a client is asked whether it is there, and for its answer.
constexpr int kMostCalls = 1024;              // Each call in progress holds a thread.

void Configure(grpc::ServerBuilder& builder, size_t most_buffered) {
  builder.SetMaxReceiveMessageSize(kLargestRequest);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostCalls).Resize(most_buffered));
  // By default a thread ends when two others are idle, so that most calls would pay for starting one.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
  // By default a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A robot that loses power closes nothing, and its episode is stored only when its stream ends.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kSilenceMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kSilenceMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Clients may ping to learn quickly that the server is gone.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 100);
}

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Address& address, size_t most_buffered,
                                                              const Backend& backend, prometheus::Registry& registry) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  auto self = std::make_unique<GrpcServer>();
  grpc::ServerBuilder builder;
  Configure(builder, most_buffered);
  for (const auto make : kServices) builder.RegisterService(self->services_.emplace_back(make(backend)).get());
  self->acceptor_ = std::make_unique<Acceptor>(backend, builder);
  for (const auto make : {MakeControlService, MakeFlightsService}) {
    builder.RegisterService(self->services_.emplace_back(make(backend, *self->acceptor_)).get());
  }
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(MethodNamer());
  interceptors.push_back(CallMetrics(registry));
  builder.experimental().SetInterceptorCreators(std::move(interceptors));

  int port = 0;
  self->gate_ = Gate(backend.tokens, backend.site.grpc_uses_tls() ? backend.site.certificates() : nullptr, registry);
  builder.AddListeningPort(ToString(address), self->gate_, &port);
  self->server_ = builder.BuildAndStart();
  if (!self->server_) {
    return absl::UnavailableError(fmt::format(
        "cannot listen on {}; if another server has that port, choose another with --listen", ToString(address)));
  }
  self->acceptor_->Start();
  self->address_ = {.host = address.host, .port = static_cast<uint16_t>(port)};
  return self;
}

std::shared_ptr<grpc::Channel> GrpcServer::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

GrpcServer::~GrpcServer() {
  if (!server_) return;
  server_->GetHealthCheckService()->Shutdown();
  acceptor_->Stop();
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  acceptor_->Join();
}

}  // namespace understudy::api
