#include "api/control_service.h"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <future>
#include <list>
#include <thread>
#include <utility>

#include "api/duplex.h"
#include "jobs/executables.h"
#include "live/streams.h"
#include "understudy/v1/control.grpc.pb.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

constexpr int kMostStreams = 256;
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

class Controls final
    : public ControlService,
      public v1::Control::WithAsyncMethod_Drive<v1::Control::WithAsyncMethod_Echo<v1::Control::Service>> {
 public:
  Controls(const Backend& backend, grpc::ServerBuilder& builder)
      : backend_(backend), arrivals_(builder.AddCompletionQueue()) {
    builder.RegisterService(this);
  }

  ~Controls() override {
    arrivals_->Shutdown();
    void* tag = nullptr;
    for (bool ok = false; arrivals_->Next(&tag, &ok);) {
    }
  }

  void Start() override {
    acceptor_ = std::thread([this] { Accept(); });
  }
  void Stop() override { stopping_ = true; }
  void Join() override { acceptor_.join(); }

  grpc::Status DownloadPlan(grpc::ServerContext* context, const v1::PlanChoice* request,
                            v1::ExecutablePlan* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      auto stored = jobs::LoadExecutable(backend_.database, request->job(), request->index());
      if (stored.ok()) *reply = std::move(stored->message);
      return stored.status();
    });
  }

 private:
  // Ends once the server has shut down, and the threads of all streams have.
  void Accept() {
    std::unique_ptr<DriveCall> drive;
    std::unique_ptr<EchoCall> echo;
    Expect(drive);
    Expect(echo);
    while (drive || echo) {
      void* tag = nullptr;
      bool ok = false;
      const auto event = arrivals_->AsyncNext(&tag, &ok, gpr_time_from_seconds(1, GPR_TIMESPAN));
      threads_.remove_if(
          [](const auto& thread) { return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
      if (event != grpc::CompletionQueue::GOT_EVENT) continue;
      tag == &drive ? Arrived(drive, ok) : Arrived(echo, ok);
    }
    threads_.clear();
  }

  void Expect(std::unique_ptr<DriveCall>& call) {
    call = std::make_unique<DriveCall>(stopping_);
    RequestDrive(&call->context(), &call->call(), &call->queue(), arrivals_.get(), &call);
  }

  void Expect(std::unique_ptr<EchoCall>& call) {
    call = std::make_unique<EchoCall>(stopping_);
    RequestEcho(&call->context(), &call->call(), &call->queue(), arrivals_.get(), &call);
  }

  template <class Call>
  void Arrived(std::unique_ptr<Call>& arrived, bool ok) {
    std::unique_ptr<Call> call = std::move(arrived);
    if (!ok) return;
    if (threads_.size() < kMostStreams) {
      threads_.push_back(std::async(std::launch::async, [this, call = std::move(call)]() mutable {
        call->Finish(Serve(backend_, call->context(), [&](const Caller& caller) {
          const absl::Status status = Run(*call, caller);
          return stopping_ ? wire::Failure(absl::StatusCode::kUnavailable, "SHUTTING_DOWN", "the server is stopping")
                           : status;
        }));
        call.reset();
      }));
    } else {
      call->Finish(Serve(backend_, call->context(), [](const Caller&) {
        return wire::Failure(absl::StatusCode::kResourceExhausted, "TOO_MANY_STREAMS",
                             fmt::format("the server has {} streams open, which is its limit", kMostStreams));
      }));
    }
    Expect(arrived);
  }

  absl::Status Run(DriveCall& call, const Caller& caller) {
    const v1::DriveRequest* first = call.Read();
    if (first == nullptr) return absl::OkStatus();
    if (!first->has_open() || !HasOneField(*first)) {
      return BadInput({.key = "request"}, "the first must have `open`, and nothing else");
    }
    const v1::OpenStream open = first->open();
    const auto driver = backend_.streams.Open(open, caller.name, [this] { return !stopping_; });
    if (!driver.ok()) return driver.status();
    v1::DriveReply reply;
    *reply.mutable_opened() = (*driver)->opened();
    call.Write(reply);
    return AnswerTicks(call, **driver, open.lockstep());
  }

  static absl::Status Run(EchoCall& call, const Caller&) {
    v1::EchoMessage reply;
    while (const v1::EchoMessage* request = call.Read()) {
      if (request->reply_bytes() > kLargestEcho) return BadInput({.key = "reply_bytes"}, "must be at most 1 MiB");
      reply.mutable_payload()->resize(request->reply_bytes());
      call.Write(reply);
    }
    return absl::OkStatus();
  }

  const Backend backend_;
  const std::unique_ptr<grpc::ServerCompletionQueue> arrivals_;
  std::atomic<bool> stopping_ = false;
  std::list<std::future<void>> threads_;  // For the acceptor. Each waits for its thread when it is destroyed.
  std::thread acceptor_;
};

}  // namespace

std::unique_ptr<ControlService> ControlService::Make(const Backend& backend, grpc::ServerBuilder& builder) {
  return std::make_unique<Controls>(backend, builder);
}

}  // namespace understudy::api
