#include "understudy/feedback.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "understudy/tracker.h"

namespace understudy::client {
namespace {

using google::protobuf::Value;

const Value& At(const Value& object, const std::string& key) { return object.struct_value().fields().at(key); }

std::vector<double> Numbers(const Value& list, double null = NAN) {
  std::vector<double> numbers;
  for (const Value& value : list.list_value().values()) {
    numbers.push_back(value.has_null_value() ? null : value.number_value());
  }
  return numbers;
}

template <class Message>
Message FromJson(const std::string& json) {
  Message message;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &message).ok());
  return message;
}

TEST(FeedbackTable, GivesTheSharedVectors) {
  std::ostringstream text;
  text << std::ifstream(UNDERSTUDY_SOURCE_DIR "/tests/vectors/feedback_table.json").rdbuf();
  const auto file = FromJson<Value>(text.str());
  int cases = 0;
  for (const Value& entry : At(file, "tables").list_value().values()) {
    std::string json;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(At(entry, "table"), &json).ok());
    const auto table = FromJson<v1::FeedbackTable>(json);
    const Limits limits{Numbers(At(entry, "control_min"), -HUGE_VAL), Numbers(At(entry, "control_max"), HUGE_VAL)};
    for (const Value& one : At(entry, "cases").list_value().values()) {
      std::vector<double> control;
      Evaluate(table, limits, At(one, "time").number_value(), Numbers(At(one, "state")), control);
      EXPECT_EQ(control, Numbers(At(one, "control"))) << At(one, "why").string_value();
      ++cases;
    }
  }
  EXPECT_GE(cases, 14);
}

constexpr const char* kPlan = R"({
  "table": {"times": [0, 0.1, 0.2], "states": [0, 1, 2], "controls": [10, 10, 0], "gains": [-1, -1, -4]},
  "restTime": 0.2, "startTolerance": [0.25], "trackingTolerance": [0.5], "controlMin": [-3], "controlMax": [20]})";

TEST(Tracker, WaitsForTheStartAndHoldsTheEnd) {
  Tracker tracker(FromJson<v1::ExecutablePlan>(kPlan));
  for (const std::vector<double>& away : {std::vector{0.3}, {NAN}, {}}) {
    EXPECT_TRUE(tracker.Step(5, away).control.empty());
  }
  EXPECT_EQ(tracker.Step(7, {0.25}).control, std::vector{9.75});
  EXPECT_EQ(tracker.Step(7.1, {2}).stray_state, 0);
  // A clock that has failed does not leave the robot at full speed.
  EXPECT_EQ(tracker.Step(NAN, {2.5}).control, std::vector{-2.0});
  EXPECT_TRUE(tracker.Step(99, {2}).finished);
  EXPECT_EQ(tracker.Step(100, {5}).control, std::vector{-3.0});
}

TEST(Tracker, RefusesWhatMustNotRun) {
  EXPECT_THROW(Tracker(FromJson<v1::ExecutablePlan>(R"({"refusal": "it cannot stop"})")), Error);
  auto plan = FromJson<v1::ExecutablePlan>(kPlan);
  plan.mutable_table()->mutable_gains()->RemoveLast();
  EXPECT_THROW(Tracker{plan}, Error);
}

}  // namespace
}  // namespace understudy::client
