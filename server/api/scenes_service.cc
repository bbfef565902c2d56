#include "api/scenes_service.h"

#include "api/revisions.h"
#include "jobs/scenes.h"
#include "live/leases.h"
#include "understudy/v1/scenes.grpc.pb.h"
#include "wire/common.h"
#include "wire/error.h"
#include "wire/scene.h"

namespace understudy::api {
namespace {

// Pins the choice, and adds to the reply how it reads with its plant.
absl::Status AddDetails(store::Reader& reader, v1::SceneChoice& choice, v1::Scene& reply) {
  if (absl::Status status = jobs::Pin(reader, choice); !status.ok()) return status;
  const absl::StatusOr<model::Scene> scene = jobs::ReadScene(choice);
  if (!scene.ok()) return scene.status();
  reply.set_plant(choice.plant().name());
  *reply.mutable_details() = wire::DetailsOf(*scene);
  reply.mutable_details()->set_plant_revision(choice.plant().revision());
  return absl::OkStatus();
}

class ScenesService final : public v1::Scenes::Service {
 public:
  explicit ScenesService(const Backend& backend) : backend_(backend) {}

  grpc::Status AddScene(grpc::ServerContext* context, const v1::AddSceneRequest* request, v1::Scene* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      v1::SceneChoice choice;
      *choice.mutable_file() = request->file();
      v1::Scene checked;
      store::Reader reader{backend_.database, caller.name};
      if (absl::Status status = Check(*context, reader, choice, checked); !status.ok()) return status;
      // A scene only names its plant, so it inherits none of its restrictions.
      absl::Status added =
          Reply(store::Scenes::Add({backend_.database, caller.name}, wire::FromWire(request->file())), *reply);
      reply->MergeFrom(checked);
      return added;
    });
  }

  grpc::Status CheckScene(grpc::ServerContext* context, const v1::SceneChoice* request, v1::Scene* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      const absl::Status found =
          Reply(request->has_file() ? wire::DescribeScene(wire::FromWire(request->file()))
                                    : store::Scenes::Get(reader, request->name(), request->revision()),
                *reply);
      v1::SceneChoice choice = *request;
      *choice.mutable_file() = reply->file();
      return found.ok() ? Check(*context, reader, choice, *reply) : found;
    });
  }

  grpc::Status GetScene(grpc::ServerContext* context, const v1::GetSceneRequest* request, v1::Scene* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      store::Reader reader{backend_.database, caller.name};
      absl::Status found = Reply(store::Scenes::Get(reader, request->name(), request->revision()), *reply);
      if (!found.ok()) return found;
      if (const absl::Status fault = Recall(reader, *reply); !fault.ok()) *reply->mutable_fault() = wire::ToWire(fault);
      return absl::OkStatus();
    });
  }

  grpc::Status ListScenes(grpc::ServerContext* context, const v1::ListScenesRequest* request,
                          v1::ListScenesResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return ListRevisions({backend_.database, caller.name}, *request, *reply, *reply->mutable_scenes());
    });
  }

  grpc::Status DeleteScene(grpc::ServerContext* context, const v1::DeleteSceneRequest* request,
                           google::protobuf::Empty*) override {
    return Serve(backend_, *context, [&](const Caller& caller) {
      return backend_.leases.Delete({"scene", request->name(), request->revision()}, [&] {
        return store::Scenes::Delete(backend_.database, request->name(), request->revision(), caller.name);
      });
    });
  }

 private:
  // Adds the details and the registration.
  absl::Status Check(grpc::ServerContext& context, store::Reader& reader, v1::SceneChoice& choice,
                     v1::Scene& scene) const {
    if (absl::Status status = AddDetails(reader, choice, scene); !status.ok()) return status;
    return Reply(jobs::Register(backend_.queue, choice, reader, [&] { return !context.IsCancelled(); }),
                 *scene.mutable_registration());
  }

  // Adds the details, and the registration if there is one already.
  absl::Status Recall(store::Reader& reader, v1::Scene& scene) const {
    v1::SceneChoice choice;
    *choice.mutable_file() = scene.file();
    if (absl::Status status = AddDetails(reader, choice, scene); !status.ok()) return status;
    const auto known = jobs::RecallRegistration(backend_.database, choice);
    if (const auto registration = known.value_or(std::nullopt)) *scene.mutable_registration() = *registration;
    return known.status();
  }

  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeScenesService(const Backend& backend) {
  return std::make_unique<ScenesService>(backend);
}

}  // namespace understudy::api
