#include "transfer/impedance.h"

#include <gmock/gmock.h>

#include <cmath>

#include "transfer/support.h"

namespace understudy::transfer {
namespace {

using testing::Bodies;
using testing::Builtin;
using ::testing::ElementsAre;

const std::string kAnyGoal = "{duration: 1, steps: 10, integrator: euler, costs: [{name: time, running: 1}]}";

struct Pair : Bodies {
  Pair(const Source& from, const Source& to) : Bodies(kAnyGoal, from, to) {}

  Joints joints = SharedJoints(expert.plant, learner.plant);
  Impedance source{expert, joints};
  Impedance target{learner, joints};
};

Features One(double equilibrium, double stiffness) {
  return {Vector::Constant(1, equilibrium), Matrix::Constant(1, 1, stiffness)};
}

// K = A' diag(k) A and q0 = rest + K^-1 A' diag(k) gr u, with the moment arms A of the plant's file.
TEST(Impedance, MusclesFollowTheirClosedFormAndTheRobotCopiesThem) {
  const Pair arms(Builtin("muscle-arm"), Builtin("stiffness-arm"));
  EXPECT_THAT(arms.joints.positions, ElementsAre("q1", "q2"));
  EXPECT_THAT(arms.joints.torques, ElementsAre("torque1", "torque2"));
  const std::vector<double> u = {0.3, 0.1, 0.05, 0.4, 0.2, 0.25};
  const Matrix arm{{0.04, 0}, {-0.04, 0}, {0, 0.025}, {0, -0.025}, {0.028, 0.035}, {-0.028, -0.035}};
  const std::vector<double> reach = {0.03491, 0.02182, 0.05498};
  Matrix stiffness = Matrix::Zero(2, 2);
  Vector pull = Vector::Zero(2);
  for (int i = 0; i < 6; ++i) {
    const double k = 810.8 + (1621.6 * u[i]);
    stiffness += k * arm.row(i).transpose().lazyProduct(arm.row(i));
    pull += k * reach[i / 2] * u[i] * arm.row(i).transpose();
  }

  const Features features = arms.source.At(std::vector{0.5, 1.5, 3.0, -2.0}, u, 0);
  const Vector rest{{M_PI / 4, 7 * M_PI / 18}};
  EXPECT_LT((features.stiffness - stiffness).norm(), 1e-12);
  EXPECT_LT((stiffness.lazyProduct(features.equilibrium - rest) - pull).norm(), 1e-12);

  const Vector commands = arms.target.Match(features, Vector{{0.5, 1.5}}, 0, 5, Vector{{0.8, 1.2, 5, 2, 2, 5}}).value();
  EXPECT_LT((commands.head(2) - features.equilibrium).norm(), 1e-6);
  EXPECT_LT((commands.tail(4) - stiffness.reshaped()).norm(), 1e-4);
}

// The wrist's q0 = (k1 u1 - k2 u2) gr / (arm (k1 + k2)) and K = arm^2 (k1 + k2), which cannot be as low as 0.1.
TEST(Impedance, EquilibriumComesBeforeStiffness) {
  const Pair joints(Builtin("stiffness-joint"), Builtin("muscle-wrist"));
  const Vector u = joints.target.Match(One(0.5, 0.1), Vector::Zero(1), 0, 1, Vector{{0.5, 0.5}}).value();
  const double k1 = 810.8 + (1621.6 * u[0]);
  EXPECT_EQ(u[1], 0);
  EXPECT_NEAR(k1 * u[0] * 0.05 / (0.025 * (k1 + 810.8)), 0.5, 1e-3);
}

const Source kPendulum = {"pendulum.yaml", R"(
name: pendulum
states: [{name: q}, {name: qd}]
controls: [{name: u, min: -20, max: 20}]
dynamics: {q: qd, qd: u - 10*sin(q) - qd})"};

TEST(Impedance, WithoutTorquesTheAccelerationsGiveTheStableRoot) {
  const Pair plants(kPendulum, Builtin("stiffness-joint"));
  EXPECT_TRUE(plants.joints.torques.empty());
  // Newton's method alone would go from here to the unstable root at 5 pi / 6.
  const Features features = plants.source.At(std::vector{2.0, 1.0}, std::vector{5.0}, 0);
  EXPECT_NEAR(features.equilibrium[0], M_PI / 6, 1e-10);
  EXPECT_NEAR(features.stiffness(0, 0), 10 * std::cos(2.0), 1e-12);
  EXPECT_TRUE(std::isnan(plants.source.At(std::vector{0.0, 0.0}, std::vector{11.0}, 0).equilibrium[0]));
}

TEST(Impedance, ALearnersMotorsAreTakenToHaveSettled) {
  const Pair plants(Builtin("stiffness-joint"), {"lagging.yaml", R"(
name: lagging
states: [{name: motor}, {name: q}, {name: qd}, {name: odometer}]
controls: [{name: aim, min: -2, max: 2}, {name: k, min: 0.1, max: 2}]
outputs: {torque: k*(motor - q)}
dynamics: {motor: 30*(aim/2 - motor), q: qd, qd: 100*torque, odometer: qd^2})"});
  const Vector u = plants.target.Match(One(0.4, 0.7), Vector::Zero(1), 0, 1, Vector{{0, 1}}).value();
  EXPECT_NEAR(u[0], 0.8, 1e-6);
  EXPECT_NEAR(u[1], 0.7, 1e-5);
}

}  // namespace
}  // namespace understudy::transfer
