#include "api/robots_service.h"

#include "live/streams.h"
#include "understudy/v1/robots.grpc.pb.h"

namespace understudy::api {
namespace {

class RobotsService final : public v1::Robots::Service {
 public:
  explicit RobotsService(const Backend& backend) : backend_(backend) {}

  grpc::Status ListRobots(grpc::ServerContext* context, const google::protobuf::Empty*,
                          v1::ListRobotsResponse* reply) override {
    return Serve(backend_, *context, [&](const Caller&) {
      *reply = backend_.streams.roster().List();
      return absl::OkStatus();
    });
  }

 private:
  const Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeRobotsService(const Backend& backend) {
  return std::make_unique<RobotsService>(backend);
}

}  // namespace understudy::api
