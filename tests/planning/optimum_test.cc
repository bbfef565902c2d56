// The expected costs are IPOPT's best from several guesses, from benchmarks/peers/optimum.py.
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <sstream>

#include "support/files.h"
#include "support/tasks.h"
#include "symbolic/tape.h"

namespace understudy::planning {
namespace {

struct Case {
  std::string folder;
  std::string name;
  std::vector<double> costs;
};

void PrintTo(const Case& known, std::ostream* out) { *out << known.name; }

std::vector<Case> Cases() {
  std::vector<Case> cases;
  for (const std::string folder : {"examples", "tests/planning/cases"}) {
    std::istringstream lines(testing::RepositoryFile(folder + "/best-costs.json").text);
    for (std::string line; std::getline(lines, line);) {
      const std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar("{}[]\":, "), absl::SkipEmpty());
      if (words.empty()) continue;
      cases.push_back({folder, words[0]});
      for (const std::string& cost : std::span(words).subspan(1)) cases.back().costs.push_back(std::stod(cost));
    }
  }
  return cases;
}

// Checks each step and constraint, and adds up the cost, from the file's formulas in plain arithmetic.
double CheckedCost(const model::Task& task, const Plan& plan) {
  const model::Plant& plant = task.plant;
  symbolic::Exprs inputs = {plant.time};
  symbolic::Exprs formulas;
  for (const auto* signals : {&plant.states, &plant.controls}) {
    for (const model::Signal& signal : *signals) inputs.push_back(signal.symbol);
  }
  for (const model::Parameter& parameter : plant.parameters) inputs.push_back(parameter.symbol);
  for (const model::Formula& rate : plant.dynamics) formulas.push_back(rate.value);
  for (const model::CostTerm& term : task.costs)
    formulas.insert(formulas.end(), {term.running.value, term.final.value});
  for (const model::Formula& constraint : task.constraints) formulas.push_back(constraint.value);
  const symbolic::Tape tape(inputs, formulas);
  const Eigen::Index n = plan.states.cols();
  const double dt = task.duration / task.steps;
  double cost = 0;
  for (int k = 0; k <= task.steps; ++k) {
    const bool last = k == task.steps;
    const auto at = [&](const Vector& state, double share) {
      std::vector<double> values = {(k + share) * dt};
      values.insert(values.end(), state.begin(), state.end());
      for (const double control : RowOf(plan.controls, last ? k - 1 : k)) values.push_back(control);
      for (const model::Parameter& parameter : plant.parameters) values.push_back(parameter.value);
      return Vector(Vector::Map(tape(values).data(), std::ssize(formulas)));
    };
    const Vector x = plan.states.row(k);
    const Vector values = at(x, 0);
    for (int i = 0; i < task.costs.size(); ++i) {
      cost += task.costs[i].weight * (last ? values[n + (2L * i) + 1] : dt * values[n + (2L * i)]);
    }
    if (last) break;
    for (const double margin : values.tail(std::ssize(task.constraints))) EXPECT_GE(margin, -1e-6);
    Vector rate = values.head(n);
    if (task.integrator == model::Integrator::kRk4) {
      const Vector k2 = at(x + dt / 2 * rate, 0.5).head(n);
      const Vector k3 = at(x + dt / 2 * k2, 0.5).head(n);
      rate = (rate + 2 * k2 + 2 * k3 + at(x + dt * k3, 1).head(n)) / 6;
    }
    EXPECT_LT((x + dt * rate - plan.states.row(k + 1).transpose()).norm(), 1e-11);
  }
  return cost;
}

class KnownOptimum : public ::testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Planning, KnownOptimum, ::testing::ValuesIn(Cases()));

TEST_P(KnownOptimum, IsReachedWithinTheLimits) {
  const auto& [folder, name, costs] = GetParam();
  const model::Task task = testing::TaskFile(folder + "/tasks/" + name + ".yaml");
  const std::vector<Plan> plans = testing::Plans(task);
  ASSERT_EQ(plans.size(), costs.size());
  for (size_t i = 0; i < plans.size(); ++i) {
    SCOPED_TRACE(i);
    const Plan& plan = plans[i];
    EXPECT_TRUE(plan.converged()) << plan.message;
    EXPECT_LE(plan.cost, costs[i] + (1e-4 * std::abs(costs[i])));
    EXPECT_NEAR(plan.cost, CheckedCost(task, plan), 1e-10 * std::abs(plan.cost));
    EXPECT_LE(plan.violation.amount, 1e-6);
    for (const auto& [signals, values, slack] :
         {std::tuple(&task.plant.controls, &plan.controls, 0.0), std::tuple(&task.plant.states, &plan.states, 1e-6)}) {
      for (int j = 0; j < values->cols(); ++j) {
        EXPECT_GE(values->col(j).minCoeff(), (*signals)[j].min - slack);
        EXPECT_LE(values->col(j).maxCoeff(), (*signals)[j].max + slack);
      }
    }
  }
}

struct KinkCase {
  std::string running;
  double final_weight;
  double cost;  // IPOPT's, with a slack variable for the kink at each step.
};

TEST(Kinks, ConvergeToTheOptimumOfTheSlackFormulation) {
  for (const auto& [running, final_weight, cost] : {KinkCase{"abs(u)", 50, 0.7003677057},
                                                    {"abs(x) + 0.1*u^2", 0, 1.0803671516},
                                                    {"5*max(0, -v - 0.4) + 0.1*u^2", 50, 0.0563053781},
                                                    {"0.1*u^2 - 5*min(v + 0.4, 0)", 50, 0.0563053781},
                                                    {"abs(u*v) + 0.01*u^2", 50, 0.1363086655}}) {
    const Plan plan = testing::Plans(testing::TaskText(
        fmt::format(
            "{{duration: 3, steps: 100, integrator: euler, costs: [{{name: stop, weight: {}, final: x^2 + v^2}},"
            " {{name: path, running: '{}'}}]}}",
            final_weight, running),
        "{name: cart, states: [{name: x, initial: 1}, {name: v}], controls: [{name: u, min: -2, max: 2}],"
        " dynamics: {x: v, v: u - 0.1*v*abs(v)}}"))[0];
    EXPECT_TRUE(plan.converged()) << running;
    EXPECT_NEAR(plan.cost, cost, 1e-6) << running;
  }
}

}  // namespace
}  // namespace understudy::planning
