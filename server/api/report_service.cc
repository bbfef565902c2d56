#include "api/report_service.h"

#include "jobs/protocols.h"
#include "store/audit.h"
#include "store/recordings.h"
#include "store/results.h"
#include "understudy/v1/report.grpc.pb.h"
#include "wire/report.h"

namespace understudy::api {
namespace {

class ReportsService final : public v1::Reports::Service {
 public:
  explicit ReportsService(const Backend& backend) : backend_(backend) {}

  grpc::Status GetReport(grpc::ServerContext* context, const v1::GetReportRequest* request,
                         grpc::ServerWriter<v1::ReportPiece>* writer) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      bool heard = true;
      const auto emit = [&](const v1::ReportPiece& piece) { heard = heard && writer->Write(piece); };
      wire::ReportWriter report(*request, emit, [&](int64_t id, const auto& take) {
        return store::StreamRecording(backend_.database, id, [&](const v1::RecordingPiece& piece) {
          take(piece);
          return heard;
        });
      });
      if (!request->recording().empty() || !request->study().empty()) {
        v1::JobResult result;
        const absl::Status found =
            request->study().empty() ? Reply(store::GetRecording(backend_.database, request->recording(), caller.name),
                                             *result.mutable_recording())
                                     : Reply(jobs::ReadStudy(backend_.database, request->study(), caller.name,
                                                             request->figures() || request->svg()),
                                             *result.mutable_study());
        if (!found.ok()) return found;
        if (absl::Status logged = LogExport(caller, *request); !logged.ok()) return logged;
        report.Add(result);
        return report.Finish();
      }
      if (absl::Status open = CheckJobIsOpen(backend_, caller, request->job()); !open.ok()) return open;
      if (absl::Status logged = LogExport(caller, *request); !logged.ok()) return logged;
      absl::Status status =
          store::StreamPieces(backend_.database, request->job(), report.view(), [&](const v1::JobResult& piece) {
            report.Add(piece);
            return heard;
          });
      if (!heard) return absl::CancelledError("the client has gone");
      return status.ok() ? report.Finish() : status;
    });
  }

 private:
  absl::Status LogExport(const Caller& caller, const v1::GetReportRequest& request) const {
    if (!request.recording_csv() && !request.table_csv()) return absl::OkStatus();
    return store::Audit(backend_.database, caller.name, "export",
                        !request.study().empty()       ? "study " + request.study()
                        : !request.recording().empty() ? "recording " + request.recording()
                                                       : "job " + std::to_string(request.job()));
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeReportsService(const Backend& backend) {
  return std::make_unique<ReportsService>(backend);
}

}  // namespace understudy::api
