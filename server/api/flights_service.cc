#include "api/flights_service.h"

#include "live/flights.h"
#include "live/plan_replay.h"
#include "live/replay.h"
#include "store/audit.h"
#include "store/recordings.h"
#include "understudy/v1/flights.grpc.pb.h"

namespace understudy::api {
namespace {

using FlyCall = Duplex<v1::FlyRequest, v1::FlyReply>;

class CallStation final : public live::Station {
 public:
  explicit CallStation(FlyCall& call) : call_(call) {}

  const v1::FlyRequest* Receive(std::chrono::steady_clock::time_point deadline) override {
    return call_.ReadUntil(deadline);
  }
  void Send(const v1::FlyReply& reply) override { call_.Write(reply); }
  std::string Gone() const override {
    if (call_.stopping()) return "the server stopped";
    return call_.closed() ? "the page was closed or reloaded, or its link broke" : "";
  }

 private:
  FlyCall& call_;
};

class FlightsService final
    : public v1::Flights::WithAsyncMethod_Fly<v1::Flights::WithAsyncMethod_FlyTrial<v1::Flights::Service>> {
 public:
  FlightsService(const Backend& backend, Acceptor& acceptor) : backend_(backend) {
    acceptor.Add<FlyCall>(this, &FlightsService::RequestFly,
                          [this](FlyCall& call, const Caller& caller) { return Run(call, caller, /*trial=*/false); });
    acceptor.Add<FlyCall>(this, &FlightsService::RequestFlyTrial,
                          [this](FlyCall& call, const Caller& caller) { return Run(call, caller, /*trial=*/true); });
  }

  grpc::Status Replay(grpc::ServerContext* context, const v1::ReplayRequest* request,
                      grpc::ServerWriter<v1::ReplayPiece>* writer) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const auto send = [&](const v1::ReplayPiece& piece) { return writer->Write(piece); };
      if (request->job() != 0) {
        const absl::Status open = CheckJobIsOpen(backend_, caller, request->job());
        return open.ok() ? live::ReplayPlan(backend_.database, *request, send) : open;
      }
      const absl::StatusOr<v1::Recording> recording =
          store::GetRecording(backend_.database, request->recording(), caller.name);
      if (!recording.ok()) return recording.status();
      absl::Status logged = store::Audit(backend_.database, caller.name, "replay", "recording " + recording->name());
      if (!logged.ok()) return logged;
      store::Reader reader{backend_.database, caller.name};
      return live::Replay(reader, backend_.stages, *recording, *request, send);
    });
  }

 private:
  absl::Status Run(FlyCall& call, const Caller& caller, bool trial) const {
    const v1::FlyRequest* first = call.Read();
    if (first == nullptr) return absl::OkStatus();
    if (!first->has_open()) return BadInput({.key = "request"}, "the first must have `open`");
    const v1::OpenFlight open = first->open();
    if (trial && open.ByteSizeLong() > 0) return BadInput({.key = "open"}, "must be empty, as the study sets it all");
    CallStation station(call);
    return trial ? backend_.flights.FlyTrial(caller.subject, station)
                 : backend_.flights.Fly(open, caller.name, station);
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeFlightsService(const Backend& backend, Acceptor& acceptor) {
  return std::make_unique<FlightsService>(backend, acceptor);
}

}  // namespace understudy::api
