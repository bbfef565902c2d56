#include "api/gateway_call.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "api/gateway_json.h"
#include "wire/error.h"

namespace understudy::api {
namespace {

using Step = std::function<void(bool)>;

constexpr unsigned kNormalClosure = 1000;
constexpr unsigned kFailedClosure = 4000;  // Plus the gRPC code.

std::string Bytes(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  (void)buffer.Dump(&slices);
  std::string bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  return bytes;
}

v1::Error ErrorOf(const grpc::Status& status) {
  v1::Error error;
  if (error.ParseFromString(status.error_details()) && error.code() != 0) return error;
  return wire::ToWire({static_cast<absl::StatusCode>(status.error_code()), status.error_message()});
}

}  // namespace

void RunGatewayCalls(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) (*std::unique_ptr<Step>(static_cast<Step*>(tag)))(ok);
}

void* GatewayCall::Then(void (GatewayCall::*step)(bool)) {
  return new Step([self = shared_from_this(), step](bool ok) { (*self.*step)(ok); });
}

void GatewayCall::Start(grpc::GenericStub& stub, grpc::CompletionQueue& queue, const std::string& authorization,
                        std::function<void()> ended) {
  const absl::MutexLock lock(&mutex_);
  ended_ = std::move(ended);
  context_.AddMetadata("authorization", authorization);
  const std::string path = fmt::format("/{}/{}", options_.method->service()->full_name(), options_.method->name());
  call_ = stub.PrepareCall(&context_, path, &queue);
  writing_ = true;
  call_->StartCall(Then(&GatewayCall::Wrote));
}

void GatewayCall::Refuse(const absl::Status& status) {
  const absl::MutexLock lock(&mutex_);
  error_ = wire::ToWire(status);
  stage_ = Stage::kFinished;
}

absl::StatusOr<GatewayCall::Outgoing> GatewayCall::Decode(std::string data, bool binary) const {
  if (options_.websocket && !binary && data.empty()) return Outgoing{.last = true};
  absl::StatusOr<std::string> bytes = (options_.websocket ? binary : options_.binary)
                                          ? std::move(data)
                                          : FromJson(*options_.method->input_type(), data);
  if (!bytes.ok()) return bytes.status();
  const grpc::Slice slice(*bytes);
  return Outgoing{.message = grpc::ByteBuffer(&slice, 1),
                  .last = !options_.websocket || !options_.method->client_streaming()};
}

void GatewayCall::Hear(std::string data, bool binary, std::function<void()> ready_for_more) {
  if (!call_) return ready_for_more();
  absl::StatusOr<Outgoing> outgoing = Decode(std::move(data), binary);
  const absl::MutexLock lock(&mutex_);
  if (outgoing.ok() && outgoing->message && wrote_last_) {
    outgoing = BadInput({.key = "request"}, "the call takes no more messages");
  }
  if (!outgoing.ok() && stage_ < Stage::kFinishing && !error_) {
    error_ = wire::ToWire(outgoing.status());
    Cancel();
  }
  if (!outgoing.ok() || wrote_last_) return ready_for_more();
  wrote_last_ = outgoing->last;
  outgoing->done = std::move(ready_for_more);
  outgoing_ = *std::move(outgoing);
  Write();
}

void GatewayCall::Write() {
  if (writing_ || !outgoing_) return;
  Outgoing next = *std::exchange(outgoing_, std::nullopt);
  if (cancelled_ || stage_ >= Stage::kFinishing) return next.done();
  writing_ = true;
  written_ = std::move(next.done);
  void* const tag = Then(&GatewayCall::Wrote);
  if (!next.message) return call_->WritesDone(tag);
  next.last ? call_->WriteLast(*next.message, {}, tag) : call_->Write(*next.message, tag);
}

// A write fails once the call has ended, and reading then tells why.
void GatewayCall::Wrote(bool) {
  std::function<void()> written;
  {
    const absl::MutexLock lock(&mutex_);
    writing_ = false;
    written = std::exchange(written_, nullptr);
    Write();
  }
  if (written) written();
}

void GatewayCall::Speak(std::function<void(Piece)> deliver) {
  const absl::MutexLock lock(&mutex_);
  if (stage_ == Stage::kFinished) return deliver(LastPiece());
  deliver_ = std::move(deliver);
  if (stage_ != Stage::kIdle) return;
  stage_ = Stage::kReading;
  call_->Read(&reply_, Then(&GatewayCall::Read));
}

void GatewayCall::Read(bool ok) {
  Piece piece{.binary = options_.binary};
  if (ok) piece.data = options_.binary ? Bytes(reply_) : ToJson(*options_.method->output_type(), Bytes(reply_));
  reply_.Clear();
  std::function<void(Piece)> deliver;
  {
    const absl::MutexLock lock(&mutex_);
    if (!ok || cancelled_) return Finish();
    if (!options_.websocket && !options_.method->server_streaming()) {
      only_reply_ = std::move(piece.data);
      return Finish();
    }
    if (!options_.websocket) piece.data = fmt::format("{}{}\n", std::exchange(listing_, true) ? ',' : '[', piece.data);
    stage_ = Stage::kIdle;
    deliver = std::exchange(deliver_, nullptr);
  }
  deliver(std::move(piece));
}

void GatewayCall::Abandon() {
  const absl::MutexLock lock(&mutex_);
  if (stage_ != Stage::kFinished) Cancel();
}

void GatewayCall::Cancel() {
  cancelled_ = true;
  context_.TryCancel();
  if (stage_ == Stage::kIdle) Finish();
}

void GatewayCall::Finish() {
  stage_ = Stage::kFinishing;
  call_->Finish(&status_, Then(&GatewayCall::Finished));
}

void GatewayCall::Finished(bool) {
  std::function<void(Piece)> deliver;
  Piece piece;
  {
    const absl::MutexLock lock(&mutex_);
    stage_ = Stage::kFinished;
    if (!error_ && !status_.ok()) error_ = ErrorOf(status_);
    if (!error_ && cancelled_) error_ = ErrorOf(grpc::Status::CANCELLED);  // A reply may have been dropped.
    deliver = std::exchange(deliver_, nullptr);
    if (deliver) piece = LastPiece();
  }
  std::exchange(ended_, nullptr)();
  if (deliver) deliver(std::move(piece));
}

Conversation::Piece GatewayCall::LastPiece() {
  const std::string error = error_ ? ErrorJson(*error_) : "";
  if (options_.websocket) {
    return {.data = error, .last = true, .status = error_ ? kFailedClosure + error_->code() : kNormalClosure};
  }
  if (listing_) return {.data = error_ ? fmt::format(",{}\n]\n", error) : "]\n", .last = true};
  if (error_) return {.data = error + "\n", .last = true, .status = HttpStatus(error_->code())};
  if (options_.method->server_streaming()) return {.data = "[]\n", .last = true};
  if (!options_.binary) only_reply_ += '\n';
  return {.data = std::move(only_reply_), .binary = options_.binary, .last = true};
}

}  // namespace understudy::api
