#include "transfer/transfer.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/tasks.h"
#include "transfer/support.h"

namespace understudy::transfer {
namespace {

using testing::Bodies;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// With x' = gain u over a time T, a x_N^2 + e sum(dt u^2) is least for a constant u, and is then this.
double Least(double x, double gain, double time) { return x * x * 0.75 * 0.25 / (0.25 + (0.75 * gain * gain * time)); }

const std::string kPark = R"(
duration: 1
steps: 10
integrator: euler
costs: [{name: arrive, weight: unknown, final: x^2}, {name: effort, running: u^2}]
starts: [{elsewhere: 1}]
)";

Source Cart(double gain, const std::string& state = "", const std::string& control = "u") {
  return {"cart.yaml", fmt::format("name: cart\nparameters: {{gain: {0}}}\nstates: [{{name: x{1}}}]\n"
                                   "controls: [{{name: {2}}}]\ndynamics: {{x: gain*{2}}}",
                                   gain, state, control)};
}

void Demonstrate(learning::Learnt& learnt, double duration, const Matrix& states, const Matrix& controls,
                 const Vector& terms) {
  learnt.weights = Vector{{0.75, 0.25}};
  learnt.demonstrations.trials.push_back(
      {.name = "a trial", .duration = duration, .states = states, .controls = controls, .terms = terms});
  learnt.reproductions.push_back({.states = states, .controls = controls});
}

// The best movements of a cart with a gain of 1: from 2 in one second, and from -1 in two.
learning::Learnt Parked() {
  learning::Learnt learnt;
  for (const auto [x, time] : {std::pair{2.0, 1.0}, {-1.0, 2.0}}) {
    const double u = -3 * x / (1 + (3 * time));
    const double end = x + (u * time);
    const int steps = static_cast<int>(10 * time);
    Demonstrate(learnt, time, Vector::LinSpaced(steps + 1, x, end), Matrix::Constant(steps, 1, u),
                Vector{{end * end, u * u * time}});
  }
  return learnt;
}

Transferred Carry(const Bodies& bodies, const learning::Learnt& learnt = Parked()) {
  return testing::Unwrap(Transfer(bodies.expert, learnt, bodies.learner, testing::SharedCompiler()));
}

TEST(Transfer, PlansEachDemonstrationOnTheLearnerBesideItsCopiedCommands) {
  const Transferred result = Carry({kPark, Cart(1), Cart(2)});
  const auto& [expert, transferred, features, commands] = result.comparison;
  EXPECT_NEAR(result.planned.plans[0].cost, Least(2, 2, 1), 1e-8);
  EXPECT_NEAR(result.planned.plans[1].cost, Least(-1, 2, 2), 1e-8);
  EXPECT_NEAR(transferred.cost, (Least(2, 2, 1) + Least(-1, 2, 2)) / 2, 1e-8);
  EXPECT_NEAR(expert.cost, (Least(2, 1, 1) + Least(-1, 1, 2)) / 2, 1e-12);
  // The commands -3/2 and 3/7 now carry the cart twice as far, to -1 and 5/7.
  EXPECT_NEAR(commands.terms[0], (1 + (25.0 / 49)) / 2, 1e-12);
  EXPECT_NEAR(commands.terms[1], ((9.0 / 4) + (18.0 / 49)) / 2, 1e-12);
  EXPECT_FALSE(features.applies);
  EXPECT_THAT(features.note, HasSubstr("share no position"));
}

TEST(Transfer, TimeScalingStretchesThePlansAndTheGoalsClock) {
  const Transferred result = Carry({kPark, Cart(1), Cart(1), {.time_scale = 2.5}});
  EXPECT_THAT(result.durations, ElementsAre(2.5, 5));
  EXPECT_EQ(result.planned.plans[1].controls.rows(), 50);
  EXPECT_NEAR(result.planned.plans[1].cost, Least(-1, 1, 5), 1e-8);

  const Transferred aimed = Carry({kPark, Cart(1), Cart(1), {{{"arrive", "(x - t)^2"}}, 2.5}});
  EXPECT_NEAR(aimed.planned.plans[0].cost, Least(2 - 1, 1, 2.5), 1e-8);
}

TEST(Transfer, ATermCanBeReplaced) {
  const Source other = Cart(1, "", "push");
  EXPECT_THAT([&] { Bodies(kPark, Cart(1), other); },
              ThrowsMessage<std::runtime_error>(HasSubstr("--term effort.running=EXPR")));
  EXPECT_THAT([&] { Bodies(kPark, Cart(1), other, {{{"efort", "push^2"}}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("did you mean 'effort'")));
  EXPECT_THAT([&] { Bodies(kPark, Cart(1), other, {{{"effort", "push^2"}, {"arrive", "push"}}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("a final cost cannot use the control 'push'")));
  EXPECT_NEAR(Carry({kPark, Cart(1), other, {{{"effort", "(push/3)^2"}}}}).planned.plans[0].cost, Least(2, 3, 1), 1e-8);
}

TEST(Transfer, TheTasksParametersNeverChangeTheLearnersBody) {
  const Transferred overridden = Carry({kPark + "parameters: {gain: 1}", Cart(7), Cart(2)});
  EXPECT_NEAR(overridden.planned.plans[0].cost, Least(2, 2, 1), 1e-8);
  EXPECT_THAT(overridden.warnings, ElementsAre(HasSubstr("'gain' is set to 1 for the expert alone")));

  // Here `gain` is the task's own, and only happens to be a name of the learner's too.
  const Source plain = {"plain.yaml", "{name: plain, states: [{name: x}], controls: [{name: u}], dynamics: {x: u}}"};
  const Transferred hidden = Carry({kPark + "parameters: {gain: 5}", plain, Cart(2), {{{"arrive", "(x - gain)^2"}}}});
  EXPECT_NEAR(hidden.planned.plans[0].cost, Least(2 - 5, 2, 1), 1e-8);
}

TEST(Transfer, StatesThatAreNotSharedStartAtTheirInitialValues) {
  const Source windy = {"windy.yaml", R"({name: windy, states: [{name: wind, initial: 3}, {name: x, initial: 9}],
                                          controls: [{name: u}], dynamics: {wind: 0, x: u + wind}})"};
  EXPECT_NEAR(Carry({kPark, Cart(1), windy}).planned.plans[0].cost, Least(2 + 3, 1, 1), 1e-7);
}

TEST(Transfer, RefusesStartsBeyondTheLearnersLimitsAndStatesInOtherUnits) {
  EXPECT_THAT([] { Carry({kPark, Cart(1), Cart(1, ", max: 1")}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("cannot start as a trial does: 'x' is 2, above its max")));
  EXPECT_THAT([] { Carry({kPark, Cart(1, ", unit: m"), Cart(1, ", unit: mm")}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("'x' is in m on cart but in mm")));
}

TEST(Transfer, CommandsAreScaledToTheirPeakAndPairedForTheBest) {
  const auto pulled = [](const std::string& a, const std::string& b, int most, const std::string& rate) {
    return Source{"pulled.yaml",
                  fmt::format("name: pulled\nstates: [{{name: x}}]\noutputs: {{u: 0}}\ncontrols: [{{name: {0}, "
                              "min: 0, max: {2}}}, {{name: {1}, min: 0, max: {2}}}]\ndynamics: {{x: {3}}}",
                              a, b, most, rate)};
  };
  learning::Learnt learnt;
  Demonstrate(learnt, 1, Matrix::Constant(11, 1, 2), Matrix{{0.1, 0.5}}.replicate(10, 1), Vector::Zero(2));
  const Approach direct =
      Carry({kPark, pulled("a", "b", 1, "a - b"), pulled("c", "d", 2, "d - c")}, learnt).comparison.direct_imitation;
  EXPECT_EQ(direct.note, "c from b, d from a, scaled to the recorded peak");
  EXPECT_NEAR(direct.terms[0], 0.4 * 0.4, 1e-12);  // 2 + (0.4 - 2)
}

// The learner has twice the inertia, so from rest two Euler steps of 1/2 move it by k (q0 - x) / 8.
TEST(Transfer, FeatureImitationReplaysEquilibriumAndStiffness) {
  const auto spring = [](const std::string& torque, int inertia) {
    return Source{"spring.yaml",
                  fmt::format("name: spring\nstates: [{{name: x}}, {{name: v}}]\ncontrols: [{{name: u}}, "
                              "{{name: k, min: 1, max: 9}}]\noutputs: {{torque: {}}}\n"
                              "dynamics: {{x: v, v: torque/{}}}",
                              torque, inertia)};
  };
  learning::Learnt learnt;
  Demonstrate(learnt, 1, Matrix{{2, 0}, {2, -2}, {1, -4}}, Matrix{{4, 2}, {4, 2}}, Vector::Zero(2));
  const Approach features =
      Carry({kPark, spring("u - 2*k*x", 1), spring("k*(u - x)", 2)}, learnt).comparison.feature_imitation;
  EXPECT_LT((features.profile.controls - Matrix{{1, 4}, {1, 4}}).norm(), 1e-4);
  EXPECT_NEAR(features.terms[0], 1.5 * 1.5, 1e-4);

  const Approach free = Carry({kPark, spring("u", 1), spring("k*(u - x)", 2)}, learnt).comparison.feature_imitation;
  EXPECT_FALSE(free.applies);
  EXPECT_EQ(free.note, "spring has no equilibrium at 0 s of demonstration 0");
}

}  // namespace
}  // namespace understudy::transfer
