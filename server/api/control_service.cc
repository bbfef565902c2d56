#include "api/control_service.h"

#include <utility>

#include "jobs/executables.h"
#include "live/streams.h"
#include "understudy/v1/control.grpc.pb.h"

namespace understudy::api {
namespace {

constexpr int kMostSuperseded = 1000;  // In a row, so that even a flood of ticks gets answers.
constexpr uint32_t kLargestEcho = 1 << 20;

using DriveCall = Duplex<v1::DriveRequest, v1::DriveReply>;
using EchoCall = Duplex<v1::EchoMessage, v1::EchoMessage>;

bool HasOneField(const v1::DriveRequest& request) {
  return int{request.has_open()} + int{request.has_tick()} + int{request.has_end()} == 1;
}

bool Supersedes(const v1::DriveRequest* next, const v1::Tick& tick) {
  return next != nullptr && HasOneField(*next) && next->tick().sequence() > tick.sequence();
}

absl::Status AnswerTicks(DriveCall& call, live::Driver& driver, bool lockstep) {
  int superseded = 0;
  for (const v1::DriveRequest* request = call.Read(); request != nullptr;) {
    if (!HasOneField(*request) || request->has_open()) {
      return BadInput({.key = "request"}, "after `open`, each must have either `tick` or `end`");
    }
    call.AwaitWritable();
    const v1::DriveRequest* next = lockstep || request->has_end() ? nullptr : call.Poll();
    if (request->has_end()) {
      v1::DriveReply reply;
      *reply.mutable_ended() = driver.EndEpisode(request->end());
      call.Write(reply);
    } else if (Supersedes(next, request->tick()) && superseded++ < kMostSuperseded) {
      driver.Skip(request->tick());
    } else {
      superseded = 0;
      call.Write(driver.Answer(request->tick()));
    }
    request = next != nullptr ? next : call.Read();
  }
  return absl::OkStatus();
}

class ControlService final
    : public v1::Control::WithAsyncMethod_Drive<v1::Control::WithAsyncMethod_Echo<v1::Control::Service>> {
 public:
  ControlService(const Backend& backend, Acceptor& acceptor) : backend_(backend) {
    acceptor.Add<DriveCall>(this, &ControlService::RequestDrive,
                            [this](DriveCall& call, const Caller& caller) { return Run(call, caller); });
    acceptor.Add<EchoCall>(this, &ControlService::RequestEcho, [](EchoCall& call, const Caller&) { return Run(call); });
  }

  grpc::Status DownloadPlan(grpc::ServerContext* context, const v1::PlanChoice* request,
                            v1::ExecutablePlan* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      if (absl::Status allowed = CheckMayRun(caller, request->job()); !allowed.ok()) return allowed;
      auto stored = jobs::LoadExecutable(backend_.database, request->job(), request->index());
      if (stored.ok()) *reply = std::move(stored->message);
      return stored.status();
    });
  }

 private:
  // A robot cannot be a member of a study, and runs the plans that members give it.
  absl::Status CheckMayRun(const Caller& caller, int64_t job) const {
    return caller.role == Role::kRobot ? absl::OkStatus() : CheckJobIsOpen(backend_, caller, job);
  }

  absl::Status Run(DriveCall& call, const Caller& caller) {
    const v1::DriveRequest* first = call.Read();
    if (first == nullptr) return absl::OkStatus();
    if (!first->has_open() || !HasOneField(*first)) {
      return BadInput({.key = "request"}, "the first must have `open`, and nothing else");
    }
    const v1::OpenStream open = first->open();
    if (open.has_run()) {
      if (absl::Status allowed = CheckMayRun(caller, open.run().plan().job()); !allowed.ok()) return allowed;
    }
    const auto driver = backend_.streams.Open(open, caller.name, [&] { return !call.stopping(); });
    if (!driver.ok()) return driver.status();
    v1::DriveReply reply;
    *reply.mutable_opened() = (*driver)->opened();
    call.Write(reply);
    return AnswerTicks(call, **driver, open.lockstep());
  }

  static absl::Status Run(EchoCall& call) {
    v1::EchoMessage reply;
    while (const v1::EchoMessage* request = call.Read()) {
      if (request->reply_bytes() > kLargestEcho) return BadInput({.key = "reply_bytes"}, "must be at most 1 MiB");
      reply.mutable_payload()->resize(request->reply_bytes());
      call.Write(reply);
    }
    return absl::OkStatus();
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(const Backend& backend, Acceptor& acceptor) {
  return std::make_unique<ControlService>(backend, acceptor);
}

}  // namespace understudy::api
