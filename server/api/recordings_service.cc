#include "api/recordings_service.h"

#include "api/pages.h"
#include "store/audit.h"
#include "store/recordings.h"
#include "store/uploads.h"
#include "understudy/v1/recordings.grpc.pb.h"

namespace understudy::api {
namespace {

class RecordingsService final : public v1::Recordings::Service {
 public:
  explicit RecordingsService(const Backend& backend) : backend_(backend) {}

  grpc::Status UploadFile(grpc::ServerContext* context, grpc::ServerReader<v1::UploadFileRequest>* reader,
                          v1::Upload* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      v1::UploadFileRequest piece;
      const auto receive = [&](std::string& pending) -> absl::StatusOr<bool> {
        const bool more = reader->Read(&piece);
        if (context->IsCancelled()) return absl::CancelledError("the upload was broken off");
        if (more) pending += piece.content();
        return more;
      };
      return Reply(store::StoreUpload(backend_.database, receive), *reply);
    });
  }

  grpc::Status GetRecording(grpc::ServerContext* context, const v1::GetRecordingRequest* request,
                            v1::Recording* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return Reply(store::GetRecording(backend_.database, request->name(), caller.name), *reply);
    });
  }

  grpc::Status ListRecordings(grpc::ServerContext* context, const v1::ListRecordingsRequest* request,
                              v1::ListRecordingsResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<Page> page = Page::Read(request->page_size(), request->page_token(), "recordings");
      if (!page.ok()) return page.status();
      auto recordings = store::ListRecordings(backend_.database, page->after(), page->limit(), caller.name);
      if (!recordings.ok()) return recordings.status();
      reply->set_next_page_token(page->Fill(*std::move(recordings), *reply->mutable_recordings(),
                                            [](const v1::Recording& recording) { return recording.name(); }));
      return absl::OkStatus();
    });
  }

  grpc::Status ExportRecording(grpc::ServerContext* context, const v1::GetRecordingRequest* request,
                               grpc::ServerWriter<v1::RecordingPiece>* writer) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::StatusOr<v1::Recording> recording =
          store::GetRecording(backend_.database, request->name(), caller.name);
      if (!recording.ok()) return recording.status();
      const absl::Status logged =
          store::Audit(backend_.database, caller.name, "export", "recording " + request->name());
      if (!logged.ok()) return logged;
      return store::StreamRecording(backend_.database, recording->id(),
                                    [&](const v1::RecordingPiece& piece) { return writer->Write(piece); });
    });
  }

  grpc::Status DeleteRecording(grpc::ServerContext* context, const v1::DeleteRecordingRequest* request,
                               google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      const absl::Status deleted = store::DeleteRecording(backend_.database, request->name(), caller.name);
      return deleted.ok() ? backend_.queue.EraseDiscarded() : deleted;
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeRecordingsService(const Backend& backend) {
  return std::make_unique<RecordingsService>(backend);
}

}  // namespace understudy::api
