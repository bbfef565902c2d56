// One gRPC call, made for an HTTP request or a WebSocket.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/generic/generic_stub.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "api/http_message.h"
#include "understudy/v1/common.pb.h"

namespace understudy::api {

// Runs the steps of the calls on a queue, until that is shut down.
void RunGatewayCalls(grpc::CompletionQueue& queue);

class GatewayCall final : public Conversation, public std::enable_shared_from_this<GatewayCall> {
 public:
  struct Options {
    const google::protobuf::MethodDescriptor* method = nullptr;
    bool websocket = false;
    bool binary = false;  // Whether replies, and a request's body, are Protobuf rather than JSON.
    std::string format;
  };

  explicit GatewayCall(Options options) : options_(std::move(options)) {}

  // Start or Refuse it, once, before anything else. After `ended` is called, nothing more is put on the queue.
  void Start(grpc::GenericStub& stub, grpc::CompletionQueue& queue, const std::string& authorization,
             std::function<void()> ended);
  void Refuse(const absl::Status& status);

  std::string format() const override { return options_.format; }
  void Hear(std::string data, bool binary, std::function<void()> ready_for_more) override;
  void Speak(std::function<void(Piece)> deliver) override;
  void Abandon() override;

 private:
  struct Outgoing {
    std::optional<grpc::ByteBuffer> message;
    bool last = false;
    std::function<void()> done;
  };

  // A tag for the queue, which then calls `step` with whether the operation succeeded.
  void* Then(void (GatewayCall::*step)(bool));

  absl::StatusOr<Outgoing> Decode(std::string data, bool binary) const;
  void Write() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Wrote(bool ok);
  void Read(bool ok);
  void Cancel() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finished(bool ok);
  Piece LastPiece() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  std::function<void()> ended_;
  grpc::ByteBuffer reply_;
  grpc::Status status_;

  absl::Mutex mutex_;
  enum class Stage { kIdle, kReading, kFinishing, kFinished } stage_ ABSL_GUARDED_BY(mutex_) = Stage::kIdle;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool wrote_last_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<Outgoing> outgoing_ ABSL_GUARDED_BY(mutex_);  // Waits for the call to start.
  std::function<void()> written_ ABSL_GUARDED_BY(mutex_);
  std::function<void(Piece)> deliver_ ABSL_GUARDED_BY(mutex_);
  std::optional<v1::Error> error_ ABSL_GUARDED_BY(mutex_);
  std::string only_reply_ ABSL_GUARDED_BY(mutex_);  // Of a response, which must wait for the status.
  bool listing_ ABSL_GUARDED_BY(mutex_) = false;    // Whether a response's array of replies has begun.
};

}  // namespace understudy::api
