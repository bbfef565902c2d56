#include "api/policies_service.h"

#include "api/revisions.h"
#include "store/audit.h"
#include "understudy/v1/policies.grpc.pb.h"
#include "wire/cloning.h"
#include "wire/onnx.h"

namespace understudy::api {
namespace {

class PoliciesService final : public v1::Policies::Service {
 public:
  explicit PoliciesService(const Backend& backend) : backend_(backend) {}

  grpc::Status GetPolicy(grpc::ServerContext* context, const v1::PolicyChoice* request, v1::Policy* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      return Reply(store::Policies::Get(reader, request->name(), request->revision()), *reply);
    });
  }

  grpc::Status ListPolicies(grpc::ServerContext* context, const v1::ListPoliciesRequest* request,
                            v1::ListPoliciesResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return ListRevisions({backend_.database, caller.name}, *request, *reply, *reply->mutable_policies());
    });
  }

  grpc::Status DeletePolicy(grpc::ServerContext* context, const v1::PolicyChoice* request,
                            google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return store::Policies::Delete(backend_.database, request->name(), request->revision(), caller.name);
    });
  }

  grpc::Status ExportPolicy(grpc::ServerContext* context, const v1::PolicyChoice* request, v1::Source* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      const auto policy = store::Policies::Get(reader, request->name(), request->revision());
      if (!policy.ok()) return policy.status();
      absl::Status logged = store::Audit(backend_.database, caller.name, "export", "policy " + wire::FullName(*policy));
      if (logged.ok()) *reply = wire::ToOnnx(*policy);
      return logged;
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakePoliciesService(const Backend& backend) {
  return std::make_unique<PoliciesService>(backend);
}

}  // namespace understudy::api
