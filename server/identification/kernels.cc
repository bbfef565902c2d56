#include "identification/kernels.h"

#include <fmt/format.h>

#include "planning/equations.h"
#include "symbolic/derivatives.h"
#include "symbolic/traverse.h"

namespace understudy::identification {
namespace {

using planning::AddScaled;
using symbolic::Buffer;
using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;
using symbolic::Join;

// The derivatives of some functions, as one kernel leaves them and the kernel for a column picks them up.
struct Derivatives {
  Derivatives(const Exprs& functions, const planning::Equations& eq, const Exprs& sensitivity, symbolic::Graph& graph)
      : column(graph.Variables(functions.size())) {
    ExprMatrix by_state = symbolic::Jacobian(functions, eq.x);
    for (int i = 0; i < by_state.rows(); ++i) {
      for (int j = 0; j < by_state.cols(); ++j) {
        if (by_state(i, j).is_constant() || by_state(i, j).is_invariant()) continue;
        slopes_out.writes.push_back(by_state(i, j));
        slopes_in.reads.push_back(by_state(i, j) = graph.Variable());
      }
      total.push_back(symbolic::Dot(by_state.Row(i), sensitivity, column[i]));
    }
    const ExprMatrix by_parameter = symbolic::Jacobian(functions, eq.plant_parameters);
    for (int j = 0; j < by_parameter.cols(); ++j) {
      for (const Expr& entry : by_parameter.Column(j)) {
        partials.reads.push_back(graph.Variable());
        partials.writes.push_back(entry.Is(0) ? partials.reads.back() : entry);
      }
    }
  }

  Buffer slopes_out;
  Buffer slopes_in;
  Buffer partials;
  Exprs column;  // One column of `partials`.
  Exprs total;   // by_state * sensitivity + column
};

class ShootingTracer {
 public:
  ShootingTracer(const model::Task& task, symbolic::Graph& graph)
      : graph_(graph),
        eq_(task, graph),
        clock_(graph.Variables(2)),
        stage_(graph.Variables(Stage().size())),
        sensitivity_(graph.Variables(eq_.x.size())) {}

  symbolic::ProgramSource Trace(std::span<const Channel> channels) {
    const Exprs rates = eq_.Rates(eq_.x, eq_.u, clock_[0] + clock_[1] * stage_[0]);
    const Derivatives of_rates(rates, eq_, sensitivity_, graph_);
    const Exprs signals = Join({eq_.x, eq_.At(eq_.task.plant.outputs, eq_.x, eq_.u, clock_[0])});
    Exprs observed;
    for (const Channel& channel : channels) observed.push_back(signals[channel.signal]);
    const Derivatives of_observed(observed, eq_, sensitivity_, graph_);

    const size_t m = observed.size();
    const Exprs measured = graph_.Variables(m);
    const Exprs weights = graph_.Variables(m);
    const Buffer sample = {Join({measured, weights})};
    const Exprs residuals = Weighted(AddScaled(observed, -1, measured), weights);
    const Exprs left = graph_.Variables(m);
    const Exprs right = graph_.Variables(m);
    const Expr product = graph_.Variable();
    return {eq_.plant_parameters,
            {{{clock_}, {stage_}, {eq_.u}, Advance(eq_.x, rates), of_rates.slopes_out, of_rates.partials},
             {{clock_}, {stage_}, of_rates.slopes_in, {of_rates.column}, Advance(sensitivity_, of_rates.total)},
             {{clock_},
              {eq_.u},
              {eq_.x},
              sample,
              {{}, residuals},
              Tally(residuals, weights),
              of_observed.slopes_out,
              of_observed.partials},
             {sample,
              of_observed.slopes_in,
              {of_observed.column},
              {sensitivity_},
              {{}, Weighted(of_observed.total, weights)}},
             {{left}, {right}, {{product}, {symbolic::Dot(left, right, product)}}},
             {{clock_}, {eq_.u}, {eq_.x}, {{}, signals}}}};
  }

 private:
  // Zero where the weight is, even for a value that is not finite.
  static Exprs Weighted(Exprs values, const Exprs& weights) {
    for (size_t c = 0; c < values.size(); ++c) values[c] = Select(weights[c] > 0, weights[c] * values[c], 0);
    return values;
  }

  Buffer Advance(const Exprs& probe, const Exprs& rates) {
    const Exprs began = graph_.Variables(probe.size());
    const Exprs sum = graph_.Variables(probe.size());
    const Exprs next_sum = AddScaled(sum, clock_[1] * stage_[2], rates);
    Exprs next_probe = AddScaled(began, clock_[1] * stage_[1], rates);
    Exprs next_began = began;
    for (size_t i = 0; i < probe.size(); ++i) {
      next_probe[i] = Select(stage_[3], next_sum[i], next_probe[i]);
      next_began[i] = Select(stage_[3], next_sum[i], began[i]);
    }
    return {Join({probe, began, sum}), Join({next_probe, next_began, next_sum})};
  }

  Buffer Tally(const Exprs& residuals, const Exprs& weights) {
    const size_t m = residuals.size();
    const Exprs before = graph_.Variables(3 * m);
    Exprs after = before;
    for (size_t c = 0; c < m; ++c) {
      after[c] += residuals[c] * residuals[c];
      after[m + c] += residuals[c] * before[(2 * m) + c];
      after[(2 * m) + c] = Select(weights[c] > 0, residuals[c], before[(2 * m) + c]);
    }
    return {before, after};
  }

  symbolic::Graph& graph_;
  planning::Equations eq_;
  Exprs clock_;
  Exprs stage_;
  Exprs sensitivity_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const symbolic::Program>> CompileShooting(const model::Plant& plant,
                                                                         std::span<const Channel> channels,
                                                                         symbolic::Compiler& compiler) {
  const model::Task task{.plant = plant};
  std::string identity = "shooting";
  for (const Channel& channel : channels) identity += fmt::format(" {}", channel.signal);
  return compiler.Compile(identity + ";" + planning::Equations::Identity(task),
                          [&](symbolic::Graph& graph) { return ShootingTracer(task, graph).Trace(channels); });
}

}  // namespace understudy::identification
