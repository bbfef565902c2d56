#include "api/acceptor.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "wire/error.h"

namespace understudy::api {
namespace {

constexpr int kMostStreams = 256;  // Of each method.

}  // namespace

Acceptor::~Acceptor() {
  arrivals_->Shutdown();
  void* tag = nullptr;
  for (bool ok = false; arrivals_->Next(&tag, &ok);) {
  }
}

void Acceptor::Start() {
  thread_ = std::thread([this] { Accept(); });
}

// Ends once the server has shut down, and the threads of all streams have.
void Acceptor::Accept() {
  for (Method& method : methods_) method.waiting = method.expect(&method);
  for (size_t open = methods_.size(); open > 0;) {
    void* tag = nullptr;
    bool ok = false;
    const auto event = arrivals_->AsyncNext(&tag, &ok, gpr_time_from_seconds(1, GPR_TIMESPAN));
    for (Method& method : methods_) {
      method.threads.remove_if(
          [](const auto& thread) { return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    }
    if (event != grpc::CompletionQueue::GOT_EVENT) continue;
    Method& method = *static_cast<Method*>(tag);
    Waiting arrived = std::exchange(method.waiting, ok ? method.expect(&method) : nullptr);
    if (!ok) {
      --open;
    } else if (method.threads.size() < kMostStreams) {
      method.threads.push_back(std::async(
          std::launch::async, [arrived = std::move(arrived)]() mutable { std::exchange(arrived, nullptr)(true); }));
    } else {
      arrived(false);
    }
  }
  methods_.clear();
}

absl::Status Acceptor::UnlessStopping(absl::Status status) const {
  return stopping_ ? wire::Failure(absl::StatusCode::kUnavailable, "SHUTTING_DOWN", "the server is stopping") : status;
}

absl::Status Acceptor::TooMany() {
  return wire::Failure(absl::StatusCode::kResourceExhausted, "TOO_MANY_STREAMS",
                       fmt::format("the server has {} such streams open, which is its limit", kMostStreams));
}

}  // namespace understudy::api
