#include "api/plants_service.h"

#include "api/pages.h"
#include "store/plants.h"
#include "understudy/v1/plants.grpc.pb.h"
#include "wire/common.h"

namespace understudy::api {
namespace {

class PlantsService final : public v1::Plants::Service {
 public:
  explicit PlantsService(const Backend& backend) : backend_(backend) {}

  grpc::Status AddPlant(grpc::ServerContext* context, const v1::AddPlantRequest* request, v1::Plant* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return Reply(store::AddPlant(backend_.database, wire::FromWire(request->file()), caller.name), *reply);
    });
  }

  grpc::Status GetPlant(grpc::ServerContext* context, const v1::GetPlantRequest* request, v1::Plant* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      return Reply(store::GetPlant(backend_.database, request->name(), request->revision()), *reply);
    });
  }

  grpc::Status ListPlants(grpc::ServerContext* context, const v1::ListPlantsRequest* request,
                          v1::ListPlantsResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      const std::string& name = request->name();
      const absl::StatusOr<Page> page = Page::Read(request->page_size(), request->page_token(), "plants/" + name);
      if (!page.ok()) return page.status();
      auto plants = name.empty() ? store::ListPlants(backend_.database, page->after(), page->limit())
                                 : store::ListRevisions(backend_.database, name, page->before(), page->limit());
      if (!plants.ok()) return plants.status();
      reply->set_next_page_token(page->Fill(*std::move(plants), *reply->mutable_plants(), [&](const v1::Plant& plant) {
        return name.empty() ? plant.name() : std::to_string(plant.revision());
      }));
      return absl::OkStatus();
    });
  }

  grpc::Status DeletePlant(grpc::ServerContext* context, const v1::DeletePlantRequest* request,
                           google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller&) {
      return store::DeletePlant(backend_.database, request->name(), request->revision());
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
