// Executable plans and their followers, on robots whose equations are written out here.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <numbers>
#include <thread>

#include "execution/executable.h"
#include "execution/follower.h"
#include "support/allocations.h"
#include "support/files.h"
#include "support/tasks.h"

namespace understudy::execution {
namespace {

using ::testing::HasSubstr;
using testing::Unwrap;
using State = std::array<double, 2>;  // A position and its velocity.
using Acceleration = std::function<double(const State&, std::span<const double>)>;

constexpr double kDegree = std::numbers::pi / 180;

double SeaAcceleration(const State& x, std::span<const double> u) {
  double torque = -0.005 * x[1];
  for (const int i : {0, 1}) {
    const double side = i == 0 ? 1 : -1;
    const double ax = side * 0.026 * std::cos(x[0]);
    const double ay = side * 0.026 * std::sin(x[0]);
    const double sx = ax - (side * (0.027 + 0.026 * std::sin(u[i])));
    const double sy = ay - 0.081 + (0.026 * std::cos(u[i]));
    torque -= 424 * (1 - 0.02737 / std::hypot(sx, sy)) * (ax * sy - ay * sx);
  }
  return torque / 0.0011;
}

double Push(const State&, std::span<const double> u) { return u[0]; }

struct Robot {
  void Run(std::span<const double> control, double seconds) {
    constexpr int kSteps = 50;
    for (int i = 0; i < kSteps; ++i) {
      const double h = seconds / kSteps;
      const State middle = {x[0] + (h / 2 * x[1]), x[1] + (h / 2 * acceleration(x, control))};
      x = {x[0] + (h * middle[1]), x[1] + (h * acceleration(middle, control))};
      furthest = std::max(furthest, std::abs(x[0]));
    }
  }

  // As a client would, from the definition of a table.
  void RunTable(const FeedbackTable& table, const ExecutablePlan& plan, double seconds, double period) {
    const size_t m = plan.control_min.size();
    std::vector<double> u(m);
    size_t r = 0;
    for (int tick = 0; tick * period < seconds; ++tick) {
      while (r + 1 < table.times.size() && table.times[r + 1] <= tick * period) ++r;
      const size_t next = std::min(r + 1, table.times.size() - 1);
      const double share = next == r ? 0 : (tick * period - table.times[r]) / (table.times[next] - table.times[r]);
      for (size_t i = 0; i < m; ++i) {
        u[i] = table.controls[(r * m) + i];
        for (size_t j = 0; j < 2; ++j) {
          const double reference = std::lerp(table.states[(r * 2) + j], table.states[(next * 2) + j], share);
          u[i] += table.gains[((r * m + i) * 2) + j] * (x[j] - reference);
        }
        u[i] = std::clamp(u[i], plan.control_min[i], plan.control_max[i]);
      }
      Run(u, period);
    }
  }

  Acceleration acceleration;
  State x;
  double furthest = 0;
};

constexpr const char* kSled = R"(
name: sled
states: [{name: x, min: -1, max: 1}, {name: v}]
controls: [{name: a, min: -1, max: 1}]
dynamics: {x: v, v: a})";

// At full thrust it would end at x = 0.72 with v = 1.2, and need another 0.72 to stop.
constexpr const char* kDash = R"(
duration: 1.2
steps: 60
integrator: rk4
costs: [{name: speed, final: -v}, {name: late, weight: 10, final: (x - 0.72)^2}, {name: effort, weight: 0.01, running: a^2}]
starts: [{x: 0}])";

constexpr const char* kPark = R"(
duration: 2
steps: 50
integrator: rk4
costs: [{name: arrive, weight: 10000, final: (x - 0.3)^2 + v^2}, {name: effort, running: a^2}]
starts: [{x: 0}])";

struct Case {
  explicit Case(model::Task from) : task(std::move(from)), problem(planning::ProblemsOf(task)[0]) {
    task.starts = problem.start.transpose();
    plain = testing::Plans(task)[0];
  }
  absl::StatusOr<PlannedExecution> Plan() const {
    return PlanExecution(task, problem, plain, {}, testing::SharedCompiler());
  }
  std::shared_ptr<const ExecutablePlan> Shared() const {
    return std::make_shared<ExecutablePlan>(Unwrap(Plan()).executable);
  }

  model::Task task;
  planning::Problem problem;
  planning::Plan plain;
};

std::string RefusalOf(const std::string& task, const std::string& plant) {
  const absl::Status status = Case(testing::TaskText(task, plant)).Plan().status();
  EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
  return std::string(status.message());
}

TEST(Executable, TheSeaHitStaysWithinItsLimitsWhereThePlainPlanDoesNot) {
  const Case hit(testing::TaskFile("examples/tasks/hit-sea.yaml"));
  Robot plain{SeaAcceleration, {hit.problem.start[0], 0}};
  for (int k = 0; k < 400; ++k) plain.Run(RowOf(hit.plain.controls, std::min(k, 99)), 0.003);
  EXPECT_GT(plain.furthest, 100 * kDegree);

  const ExecutablePlan plan = Unwrap(hit.Plan()).executable;
  for (const FeedbackTable* table : {&plan.table, &plan.fallback}) {
    for (const double strength : {0.97, 1.0, 1.03}) {
      Robot robot{[&](const State& x, auto u) { return strength * SeaAcceleration(x, u); }, {hit.problem.start[0], 0}};
      Robot until_impact = robot;
      robot.RunTable(*table, plan, 3, 0.001);
      EXPECT_LT(robot.furthest, 65 * kDegree);
      EXPECT_NEAR(robot.x[1], 0, 1e-3);
      until_impact.RunTable(*table, plan, plan.impact_time, 0.001);
      EXPECT_GT(until_impact.x[1], 0.85 * hit.plain.states(100, 1));
    }
  }
  EXPECT_LT(plan.fallback.times.size(), plan.table.times.size());
}

TEST(Executable, GivesUpTheSpeedThatCouldNotBeBraked) {
  const Case dash(testing::TaskText(kDash, kSled));
  const auto stops_at = [](const planning::Plan& plan) {
    return plan.states(60, 0) + (std::pow(plan.states(60, 1), 2) / 2);
  };
  EXPECT_GT(stops_at(dash.plain), 1.4);
  const PlannedExecution planned = Unwrap(dash.Plan());
  EXPECT_LT(stops_at(planned.movement), 1);
  EXPECT_GT(stops_at(planned.movement), 0.8);
  EXPECT_LE(planned.most[0], 1);
}

TEST(Executable, LeavesAPlanThatEndsAtRestAsItIs) {
  const PlannedExecution planned = Unwrap(Case(testing::TaskText(kPark, kSled)).Plan());
  EXPECT_NEAR(planned.movement.cost, 12 * 0.3 * 0.3 / 8, 2e-4);  // The least effort is 12 d^2 / T^3.
  EXPECT_NEAR(planned.executable.rest_time, 2, 0.1);
  EXPECT_NEAR(planned.executable.table.states.end()[-2], 0.3, 1e-3);
}

TEST(Executable, RefusesAPlanThatCannotStop) {
  const std::string coast = "duration: 0.2\nsteps: 20\nintegrator: rk4\ncosts: [{name: effort, running: a^2 + 1}]\n";
  EXPECT_THAT(RefusalOf(coast + "starts: [{v: 2}]", kSled), HasSubstr("cannot stop without breaking the maximum of x"));
  const std::string plant = "name: p\nstates: [{name: x}, {name: v}]\ncontrols: [{name: a, min: -1, max: 1}]\n";
  EXPECT_THAT(RefusalOf(coast + "starts: [{v: 0}]", plant + "dynamics: {x: v, v: a - 2}"),
              HasSubstr("does not come to rest"));
  EXPECT_THAT(RefusalOf(coast + "starts: [{v: 0}]", plant + "dynamics: {x: v, v: a + sin(t)}"),
              HasSubstr("uses the time"));
}

// In one Euler step the sled gains speed without moving, whereas it really moves a t^2 / 2.
TEST(Executable, RefusesAPlanThatFinerSimulationContradicts) {
  const std::string leap =
      "duration: 0.5\nsteps: 1\nintegrator: euler\nstarts: [{x: 0}]\n"
      "costs: [{name: fast, final: -v}, {name: effort, weight: 0.01, running: a^2}]";
  EXPECT_THAT(RefusalOf(leap, kSled), HasSubstr("finer simulation contradicts the plan: x ends at"));
}

TEST(Tracker, WaitsForTheStartThenRunsToRestWithoutAllocating) {
  const auto plan = Case(testing::TaskText(kDash, kSled)).Shared();
  const std::unique_ptr<Follower> tracker = MakeTracker(plan);
  const Command refused = tracker->Follow(5, State{0, 0.3});
  EXPECT_EQ(refused.phase, Phase::kRefused);
  EXPECT_EQ(refused.stray_state, 1);
  EXPECT_TRUE(refused.control.empty());
  EXPECT_TRUE(tracker->LastFallback().table.times.empty());

  Robot robot{Push, {0, 0}};
  for (int tick = 0; tick < 1000; ++tick) {
    const double elapsed = 0.013 * tick;
    const int64_t before = testing::Allocations();
    const Command command = tracker->Follow(100 + elapsed, robot.x);
    const Follower::Fallback& fallback = tracker->LastFallback();
    ASSERT_EQ(testing::Allocations(), before);
    const Phase stopping = elapsed < plan->rest_time - 1e-6 ? Phase::kStopping : Phase::kFinished;
    ASSERT_EQ(command.phase, elapsed < 1.2 ? Phase::kMoving : stopping);
    ASSERT_EQ(command.stray_state, -1);
    ASSERT_NEAR(fallback.rest_time, std::max(0.0, plan->rest_time - elapsed), 1e-9);
    if (tick % 60 == 0) {
      Robot abandoned = robot;
      abandoned.RunTable(fallback.table, *plan, 12, 0.01);
      EXPECT_LT(abandoned.furthest, 1);
      EXPECT_NEAR(abandoned.x[1], 0, 1e-3);
    }
    robot.Run(command.control, 0.013);
  }
  EXPECT_LT(robot.furthest, 1);
  EXPECT_EQ(tracker->Follow(200, State{-0.9, 0}).stray_state, 0);
  tracker->Reset();
  EXPECT_EQ(tracker->Follow(201, robot.x).phase, Phase::kRefused);
}

// After a knock, the least effort to move d in T from the speed v is 12 d^2 / T^3 - 12 d v / T^2 + 4 v^2 / T.
TEST(Replanner, FindsTheBestWayOnAfterAKnock) {
  const Case park(testing::TaskText(kPark, kSled));
  const auto follower =
      Unwrap(MakeReplanner(park.Shared(), park.task, park.problem, {.budget = absl::Seconds(1), .lockstep = true},
                           testing::SharedCompiler()));
  Robot robot{Push, {0, 0}};
  double least = 0;
  double effort = 0;
  for (int tick = 0; tick < 50; ++tick) {
    if (tick == 10) {
      const double v = robot.x[1] += 0.15;
      const double d = 0.3 - robot.x[0];
      least = (12 * d * d / std::pow(1.6, 3)) - (12 * d * v / std::pow(1.6, 2)) + (4 * v * v / 1.6);
      effort = 0;
    }
    const Command command = follower->Follow(0.04 * tick, robot.x);
    EXPECT_TRUE(tick != 10 || command.replanned);
    effort += 0.04 * command.control[0] * command.control[0];
    robot.Run(command.control, 0.04);
  }
  EXPECT_NEAR(effort, least, 0.02 * least);
  EXPECT_NEAR(robot.x[0], 0.3, 1e-3);
}

TEST(Replanner, KeepsToTheTableWhenNothingCanBeVerified) {
  const Case dash(testing::TaskText(kDash, kSled));
  const auto plan = dash.Shared();
  const auto replanner =
      Unwrap(MakeReplanner(plan, dash.task, dash.problem, {.lockstep = true}, testing::SharedCompiler()));
  const auto tracker = MakeTracker(plan);
  replanner->Follow(0, State{0, 0});
  tracker->Follow(0, State{0, 0});
  const State doomed = {0.9, 3};
  const Command command = replanner->Follow(0.5, doomed);
  EXPECT_FALSE(command.replanned);
  EXPECT_EQ(command.stray_state, 0);
  EXPECT_EQ(command.control[0], tracker->Follow(0.5, doomed).control[0]);
}

TEST(Replanner, WorksBesideTheTickAndForgetsAtAReset) {
  const Case park(testing::TaskText(kPark, kSled));
  const auto follower = Unwrap(
      MakeReplanner(park.Shared(), park.task, park.problem, {.budget = absl::Seconds(1)}, testing::SharedCompiler()));
  follower->Follow(0, State{0, 0});
  bool replanned = false;
  for (int tries = 0; tries < 30'000 && !replanned; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const int64_t before = testing::Allocations();
    replanned = follower->Follow(0.4, State{0.03, 0.3}).replanned;
    ASSERT_EQ(testing::Allocations(), before);
  }
  EXPECT_TRUE(replanned);
  follower->Reset();
  EXPECT_EQ(follower->Follow(1, State{0.03, 0.3}).phase, Phase::kRefused);
}

}  // namespace
}  // namespace understudy::execution
