#include "api/plants_service.h"

#include "api/revisions.h"
#include "jobs/plant_files.h"
#include "live/leases.h"
#include "understudy/v1/plants.grpc.pb.h"
#include "wire/common.h"

namespace understudy::api {
namespace {

class PlantsService final : public v1::Plants::Service {
 public:
  explicit PlantsService(const Backend& backend) : backend_(backend) {}

  grpc::Status AddPlant(grpc::ServerContext* context, const v1::AddPlantRequest* request, v1::Plant* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      const auto whole =
          jobs::StandAlone(reader, wire::FromWire(request->file()),
                           {request->name(), {request->actuators().begin(), request->actuators().end()}});
      if (!whole.ok()) return whole.status();
      const absl::Status status = Reply(store::Plants::Add(reader, whole->file), *reply);
      reply->mutable_notes()->Add(whole->notes.begin(), whole->notes.end());
      return status;
    });
  }

  grpc::Status GetPlant(grpc::ServerContext* context, const v1::GetPlantRequest* request, v1::Plant* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      return Reply(store::Plants::Get(reader, request->name(), request->revision()), *reply);
    });
  }

  grpc::Status ListPlants(grpc::ServerContext* context, const v1::ListPlantsRequest* request,
                          v1::ListPlantsResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return ListRevisions({backend_.database, caller.name}, *request, *reply, *reply->mutable_plants());
    });
  }

  grpc::Status DeletePlant(grpc::ServerContext* context, const v1::DeletePlantRequest* request,
                           google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return backend_.leases.Delete({"plant", request->name(), request->revision()}, [&] {
        return store::Plants::Delete(backend_.database, request->name(), request->revision(), caller.name);
      });
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakePlantsService(const Backend& backend) {
  return std::make_unique<PlantsService>(backend);
}

}  // namespace understudy::api
