// What the library's helpers ask of a server.
#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "understudy/stream.h"
#include "understudy/tracker.h"
#include "understudy/v1/control.grpc.pb.h"

namespace understudy::client {
namespace {

TEST(Requests, SetWhatTheyAreGivenAndNothingElse) {
  EXPECT_EQ(FlyPolicy("clone", "gap").ShortDebugString(), R"(scene { name: "gap" } policy { name: "clone" })");
  EXPECT_EQ(FlyPolicy("clone", "gap", v1::OpenStream::NONE).method(), v1::OpenStream::NONE);
  EXPECT_EQ(RunPlan(7, {0.5, 2}).ShortDebugString(), "run { plan { job: 7 } } idle_control: 0.5 idle_control: 2");
  EXPECT_EQ(Trial("P7K2M9XQ4").ShortDebugString(), R"(participant: "P7K2M9XQ4")");
}

// Only the third start of job 7 has a plan.
class OnePlan final : public v1::Control::Service {
 public:
  grpc::Status DownloadPlan(grpc::ServerContext*, const v1::PlanChoice* choice, v1::ExecutablePlan* plan) override {
    if (choice->job() != 7 || choice->index() != 2) return {grpc::FAILED_PRECONDITION, "it must not run"};
    plan->set_rest_time(1.5);
    return grpc::Status::OK;
  }
};

TEST(Requests, DownloadAPlanOrThrowItsRefusal) {
  OnePlan service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  ASSERT_NE(port, 0);
  v1::Invitation invitation;
  invitation.set_address("127.0.0.1:" + std::to_string(port));
  const Connection connection(invitation);

  EXPECT_EQ(DownloadPlan(connection, 7, 2).rest_time(), 1.5);
  EXPECT_THROW(DownloadPlan(connection, 7), Error);
}

}  // namespace
}  // namespace understudy::client
