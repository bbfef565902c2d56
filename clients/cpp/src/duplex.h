// A two-way call that advances only within Next, on the caller's thread, and never waits past a deadline.
#pragma once

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "numbers.h"
#include "understudy/connection.h"
#include "understudy/v1/control.grpc.pb.h"

namespace understudy::client {

enum class Event : uint8_t { kReply, kWritable, kTimeout, kClosed };

template <class Request, class Reply>
class Duplex {
 public:
  using Call = grpc::ClientAsyncReaderWriter<Request, Reply>;
  using Method = std::unique_ptr<Call> (v1::Control::Stub::*)(grpc::ClientContext*, grpc::CompletionQueue*);

  Duplex(const Connection& connection, Method method) : stub_(connection.channel()), context_(connection.NewContext()) {
    call_ = (stub_.*method)(context_.get(), &queue_);
    call_->StartCall(&writing_);
  }

  Duplex(const Duplex&) = delete;
  Duplex& operator=(const Duplex&) = delete;

  ~Duplex() {
    context_->TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  bool writable() const { return !writing_ && !broken_; }
  // Only when writable. Copies the request at once.
  void Write(const Request& request) {
    writing_ = true;
    call_->Write(request, &writing_);
  }

  // Even past the deadline, gives what has already happened.
  Event Next(Clock::time_point deadline) {
    while (!finished_ || writing_) {
      if (!reading_ && !finishing_ && started_) {
        reading_ = true;
        call_->Read(&reply_, &reading_);
      }
      void* tag = nullptr;
      bool ok = false;
      if (!Wait(deadline, tag, ok)) return Event::kTimeout;
      if (!ok) broken_ = true;
      if (tag == &writing_) {
        writing_ = false;
        started_ = true;
        if (!broken_) return Event::kWritable;
      } else if (tag == &reading_) {
        reading_ = false;
        if (ok) return Event::kReply;
        finishing_ = true;
        call_->Finish(&status_, &finished_);
      } else {
        finished_ = true;
      }
    }
    return Event::kClosed;
  }

  // From kReply until the next call of Next.
  Reply& reply() { return reply_; }
  // After kClosed. Never OK, since only the client may end these calls.
  grpc::Status status() const { return status_.ok() ? grpc::Status(grpc::UNAVAILABLE, "it hung up") : status_; }

 private:
  // gRPC rounds both a deadline and the time to milliseconds, and may so sleep two too long. Those are polled instead.
  bool Wait(Clock::time_point deadline, void*& tag, bool& ok) {
    while (true) {
      const int64_t sleep = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count() - 2;
      const gpr_timespec until =
          sleep > 0 ? gpr_time_from_millis(sleep, GPR_TIMESPAN) : gpr_inf_past(GPR_CLOCK_MONOTONIC);
      if (queue_.AsyncNext(&tag, &ok, until) == grpc::CompletionQueue::GOT_EVENT) return true;
      const Clock::duration left = deadline - Clock::now();
      if (left <= Clock::duration::zero()) return false;
      // Yielding instead could lose the core for a whole time slice.
      if (left > std::chrono::microseconds(150)) std::this_thread::sleep_for(std::chrono::microseconds(10));
    }
  }

  v1::Control::Stub stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<Call> call_;
  Reply reply_;
  grpc::Status status_;
  // The addresses of the first three are the operations' tags.
  bool writing_ = true;
  bool reading_ = false;
  bool finished_ = false;
  bool started_ = false;
  bool finishing_ = false;
  bool broken_ = false;
};

}  // namespace understudy::client
