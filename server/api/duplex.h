// The server's end of a two-way call, for a thread of its own. Unlike gRPC's synchronous API, it can tell whether
// another message is already waiting.
#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>

#include <array>
#include <atomic>
#include <chrono>

namespace understudy::api {

template <class RequestType, class ReplyType>
class Duplex {
 public:
  using Request = RequestType;
  using Reply = ReplyType;

  explicit Duplex(const std::atomic<bool>& stopping) : stopping_(stopping) {}
  ~Duplex() {
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  // For accepting the call.
  grpc::ServerContext& context() { return context_; }
  grpc::ServerAsyncReaderWriter<Reply, Request>& call() { return call_; }
  grpc::CompletionQueue& queue() { return queue_; }

  bool stopping() const { return stopping_; }
  // Whether a read has found that the client has finished or gone.
  bool closed() const { return !read_; }

  // Null once the client has finished or gone, or the server is stopping. A message stays valid until the first call of
  // any kind after the one that returns the next message.
  const Request* Read() {
    if (!started_) StartReading();
    while (reading_ && !stopping_) Advance(gpr_time_from_millis(kBetweenChecks, GPR_TIMESPAN));
    return Take();
  }

  // The same, after the first: null too if none comes by the deadline.
  const Request* ReadUntil(std::chrono::steady_clock::time_point deadline) {
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    const gpr_timespec until =
        gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
    while (reading_ && Advance(until)) {
    }
    return Take();
  }

  // The same without waiting: null if none has come.
  const Request* Poll() {
    while (reading_ && Advance(gpr_inf_past(GPR_CLOCK_MONOTONIC))) {
    }
    return Take();
  }

  // Waits for a client that is slow to read.
  void AwaitWritable() {
    while (writing_) Advance(gpr_inf_future(GPR_CLOCK_MONOTONIC));
  }

  // Copies the reply at once.
  void Write(const Reply& reply) {
    AwaitWritable();
    if (!written_) return;
    writing_ = true;
    call_.Write(reply, &writing_);
  }

  void Finish(const grpc::Status& status) {
    AwaitWritable();
    writing_ = true;
    call_.Finish(status, &writing_);
    AwaitWritable();
  }

 private:
  static constexpr int kBetweenChecks = 200;  // Milliseconds.

  void StartReading() {
    started_ = reading_ = true;
    call_.Read(&requests_[slot_], &reading_);
  }

  const Request* Take() {
    if (reading_ || !read_ || stopping_) return nullptr;
    const Request* request = &requests_[slot_];
    slot_ = 1 - slot_;
    StartReading();
    return request;
  }

  bool Advance(gpr_timespec deadline) {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
    *static_cast<bool*>(tag) = false;
    (tag == &reading_ ? read_ : written_) = ok;
    return true;
  }

  const std::atomic<bool>& stopping_;
  grpc::CompletionQueue queue_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<Reply, Request> call_{&context_};
  std::array<Request, 2> requests_;
  int slot_ = 0;
  bool started_ = false;
  // The addresses of these two are the operations' tags.
  bool reading_ = false;
  bool writing_ = false;
  // Whether the last of each succeeded.
  bool read_ = true;
  bool written_ = true;
};

}  // namespace understudy::api
