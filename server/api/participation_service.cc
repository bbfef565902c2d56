#include "api/participation_service.h"

#include "store/participants.h"
#include "understudy/v1/studies.grpc.pb.h"

namespace understudy::api {
namespace {

using store::Connection;

class ParticipationService final : public v1::Participation::Service {
 public:
  explicit ParticipationService(const Backend& backend) : backend_(backend) {}

  grpc::Status GetStep(grpc::ServerContext* context, const google::protobuf::Empty*, v1::Step* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return Reply(backend_.database.Read([&](Connection& sql) { return store::GetStep(sql, caller.subject); }),
                   *reply);
    });
  }

  grpc::Status CompleteStep(grpc::ServerContext* context, const v1::CompleteStepRequest* request,
                            v1::Step* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return backend_.database.Write([&](Connection& sql) {
        const absl::Status status = store::CompleteStep(sql, caller.subject, *request);
        return status.ok() ? Reply(store::GetStep(sql, caller.subject), *reply) : status;
      });
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeParticipationService(const Backend& backend) {
  return std::make_unique<ParticipationService>(backend);
}

}  // namespace understudy::api
