#include "planning/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/spectrum.h"
#include "planning/equations.h"
#include "planning/penalties.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::planning {
namespace {

// A state this large means that the roll-out has run away, whatever overflows first.
constexpr double kRunaway = 1e30;
constexpr double kStiffnessReserve = 1.5;  // A plant is stiffer in some poses than at its start.

// The tapes' inputs at node k.
std::vector<double> InputsAt(const Problem& problem, const Plan& plan, int k) {
  const int steps = static_cast<int>(plan.controls.rows());
  std::vector<double> inputs(plan.states.row(k).begin(), plan.states.row(k).end());
  const std::span<const double> control = RowOf(plan.controls, std::min(k, steps - 1));
  inputs.insert(inputs.end(), control.begin(), control.end());
  inputs.push_back(k);
  const std::vector<double> parameters = Equations::ParameterValues(problem, steps);
  inputs.insert(inputs.end(), parameters.begin(), parameters.end());
  return inputs;
}

std::string When(const Problem& problem, const Plan& plan, int k) {
  return fmt::format("at step {} (t = {:.6g} s)", k, k * problem.duration / static_cast<double>(plan.controls.rows()));
}

std::string WhyItStopped(const Plan& plan) {
  switch (plan.stop) {
    case Stop::kIterationLimit:
      return fmt::format("stopped at the limit of {} iterations", plan.iterations());
    case Stop::kTimeBudget:
      return fmt::format("the time budget ran out after {} iterations", plan.iterations());
    case Stop::kInfeasible:
      return "found no plan within the limits";
    default:
      return "no step lowers the cost, although its slope is not zero, as at a kink (abs, min, max) or when the steps "
             "are too coarse for the dynamics";
  }
}

}  // namespace

std::string Explainer::Explain(const Problem& problem, const Plan& plan) {
  if (plan.converged()) return "";
  if (plan.stop == Stop::kNotFinite) return FindFault(problem, plan) + Stiffness(problem, plan);
  std::string text = WhyItStopped(plan);
  if (plan.violation.amount > Penalties::kFeasible) {
    text += fmt::format("; {} is broken by {:.3g} {}", plan.violation.name, plan.violation.amount,
                        When(problem, plan, plan.violation.step));
  }
  return text + Stiffness(problem, plan);
}

std::string Explainer::Stiffness(const Problem& problem, const Plan& plan) {
  if (!values_) Prepare();
  const Eigen::Index n = plan.states.cols();
  const std::vector<double> slopes = (*derivatives_)(InputsAt(problem, plan, 0));
  const double rate = std::exp(LogRadius(Matrix::Map(slopes.data(), n, n + plan.controls.cols()).leftCols(n)));
  // The largest step, in time constants, at which a decaying mode still decays.
  const double stable = task_.integrator == model::Integrator::kEuler ? 2 : 2.78;
  const double needed = problem.duration * rate / stable;
  if (!std::isfinite(needed) || needed <= static_cast<double>(plan.controls.rows())) return "";
  return fmt::format(
      "; the plant is stiff: at the start its fastest time constant is {:.2g} s, so these steps blow up. "
      "Use `steps: {:.0f}` or more",
      1 / rate, std::ceil(kStiffnessReserve * needed));
}

void Explainer::Prepare() {
  const auto add = [&](std::string_view kind, const std::string& name, const model::Formula& formula, bool at_end) {
    suspects_.push_back({fmt::format("{} '{}' ({})", kind, name, ToString(formula.place)), &formula, at_end});
  };
  for (const model::Formula& rate : task_.plant.dynamics) add("the equation for", rate.name, rate, false);
  for (const auto& process : task_.plant.noise) {
    for (const model::Formula& noise : process) add("the noise on", noise.name, noise, false);
  }
  for (const model::CostTerm& term : task_.costs) {
    add("the cost term", term.name, term.running, false);
    add("the cost term", term.name, term.final, true);
  }
  for (const model::Formula& constraint : task_.constraints) add("the constraint", constraint.name, constraint, false);

  symbolic::Graph graph;
  const Equations eq(task_, graph);
  Exprs values;
  for (const Suspect& suspect : suspects_) values.push_back(suspect.formula->value);
  values = eq.At(values, eq.x, eq.u, eq.t);
  const Exprs variables = symbolic::Join({eq.x, eq.u});
  const Exprs inputs = symbolic::Join({variables, Exprs{eq.step}, eq.parameters});
  values_.emplace(inputs, symbolic::Join({values, eq.At(task_.plant.outputs, eq.x, eq.u, eq.t)}));
  derivatives_.emplace(inputs, symbolic::Jacobian(values, variables).entries());
}

std::string Explainer::FindFault(const Problem& problem, const Plan& plan) {
  if (!values_) Prepare();
  std::string fault = FaultInValues(problem, plan);
  if (fault.empty()) fault = FaultInDerivatives(problem, plan);
  return fault.empty() ? "the cost or its curvature overflows; the plant may be too unstable for this step size"
                       : fault;
}

// Names the first output, if any, through which the fault came.
std::string Explainer::Describe(size_t suspect, const std::vector<double>& values) const {
  std::string text =
      fmt::format("{} is {}", suspects_[suspect].label, std::isnan(values[suspect]) ? "NaN" : "infinite");
  const std::vector<model::Formula>& outputs = task_.plant.outputs;
  for (const Expr& node : symbolic::Reachable({&suspects_[suspect].formula->value, 1})) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].value.SameAs(node) && !std::isfinite(values[suspects_.size() + i])) {
        return fmt::format("{}, through the output '{}' ({}),", text, outputs[i].name, ToString(outputs[i].place));
      }
    }
  }
  return text;
}

std::string Explainer::FaultInValues(const Problem& problem, const Plan& plan) const {
  const int steps = static_cast<int>(plan.controls.rows());
  const size_t n = plan.states.cols();
  // Where the later stages of a Runge-Kutta step look, as shares of it. Only the dynamics are evaluated there.
  const std::vector<double> stages =
      task_.integrator == model::Integrator::kRk4 ? std::vector<double>{0, 0.5, 0.5, 1} : std::vector<double>{0};
  for (int k = 0; k <= steps; ++k) {
    for (size_t i = 0; i < n; ++i) {
      if (std::abs(RowOf(plan.states, k)[i]) < kRunaway) continue;
      return fmt::format("{} diverges {}; the plant may need more steps or another first guess", suspects_[i].label,
                         When(problem, plan, k));
    }
    std::vector<double> values(n);
    for (const double share : std::span(stages).first(k < steps ? stages.size() : 1)) {
      std::vector<double> inputs = InputsAt(problem, plan, k);
      for (size_t i = 0; i < n; ++i) inputs[i] += share * problem.duration / steps * values[i];
      inputs[n + plan.controls.cols()] += share;
      values = (*values_)(inputs);
      for (size_t i = 0; i < (share == 0 ? suspects_.size() : n); ++i) {
        if (suspects_[i].at_end != (k == steps) || std::isfinite(values[i])) continue;
        return fmt::format("{} {}", Describe(i, values), When(problem, plan, k));
      }
    }
  }
  return "";
}

std::string Explainer::FaultInDerivatives(const Problem& problem, const Plan& plan) const {
  const int steps = static_cast<int>(plan.controls.rows());
  const size_t n = plan.states.cols();
  const size_t variables = n + plan.controls.cols();
  for (int k = 0; k <= steps; ++k) {
    const std::vector<double> slopes = (*derivatives_)(InputsAt(problem, plan, k));
    for (size_t entry = 0; entry < slopes.size(); ++entry) {
      const Suspect& suspect = suspects_[entry / variables];
      if (suspect.at_end != (k == steps) || std::isfinite(slopes[entry])) continue;
      const size_t by = entry % variables;
      return fmt::format("{} has no finite derivative by '{}' {}", suspect.label,
                         (by < n ? task_.plant.states[by] : task_.plant.controls[by - n]).name, When(problem, plan, k));
    }
  }
  return "";
}

}  // namespace understudy::planning
