// Takes the two-way calls that run in real time, and gives each a thread and a completion queue to itself.
#pragma once

#include <grpcpp/server_builder.h>

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <thread>

#include "api/call.h"
#include "api/duplex.h"

namespace understudy::api {

class Acceptor {
 public:
  Acceptor(const Backend& backend, grpc::ServerBuilder& builder)
      : backend_(backend), arrivals_(builder.AddCompletionQueue()) {}
  ~Acceptor();

  // Before Start. `request` is such as &Service::RequestDrive, and `run` takes a Call, which is a Duplex, and a Caller.
  template <class Call>
  void Add(auto* service, auto request, std::function<absl::Status(Call&, const Caller&)> run) {
    methods_.emplace_back().expect = [this, service, request, run](void* tag) -> Waiting {
      const auto call = std::make_shared<Call>(stopping_);
      (service->*request)(&call->context(), &call->call(), &call->queue(), arrivals_.get(), tag);
      return [this, call, run](bool admitted) {
        call->Finish(Serve(backend_, call->context(), [&](const Caller& caller) {
          return admitted ? UnlessStopping(run(*call, caller)) : TooMany();
        }));
      };
    };
  }

  // Once the server has been built.
  void Start();
  // Before the server shuts down: tells the clients.
  void Stop() { stopping_ = true; }
  // After it has: returns once every stream has stored its recording.
  void Join() { thread_.join(); }

 private:
  using Waiting = std::function<void(bool admitted)>;  // Serves a call, once it has come.

  // Each has its own limit, so that stations cannot crowd robots out.
  struct Method {
    std::function<Waiting(void* tag)> expect;
    Waiting waiting;
    std::list<std::future<void>> threads;  // Each waits for its thread when it is destroyed.
  };

  void Accept();
  absl::Status UnlessStopping(absl::Status status) const;
  static absl::Status TooMany();

  const Backend backend_;
  const std::unique_ptr<grpc::ServerCompletionQueue> arrivals_;
  std::atomic<bool> stopping_ = false;
  std::list<Method> methods_;
  std::thread thread_;
};

}  // namespace understudy::api
