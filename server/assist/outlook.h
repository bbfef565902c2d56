// What both autonomies predict with: the cost of autonomy.h and a step of the plant, as expressions and as the buffers
// that feed them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "assist/autonomy.h"
#include "planning/equations.h"

namespace understudy::assist {

using symbolic::Expr;
using symbolic::Exprs;

struct OutlookEquations {
  OutlookEquations(const simulation::World& world, symbolic::Graph& graph);

  Exprs Next(const Exprs& control) const;  // By the midpoint rule.

  planning::Equations eq;
  Exprs parameters;
  Expr effort;
  Exprs half_ranges;
  Exprs situation;     // The slots of the buffer that each tick fills.
  Exprs trim_control;  // Among those.
  Exprs clock;         // The slots of a node's buffer: its time from now, and its share of the horizon.
  Expr share;
  Expr time;
  Expr cost;  // l at eq.x, times that share.
};

// The first two buffers of the program's first kernel are the situation and the clock.
class Outlook {
 public:
  Outlook(const simulation::World& world, const Tuning& tuning, std::shared_ptr<const symbolic::Program> program);

  // Finds the trim at the tick's pose, and the obstacles that matter most.
  void See(const simulation::Tick& tick);

  int nodes() const { return nodes_; }
  double step() const { return step_; }
  int lanes() const { return program_->lanes(); }
  const symbolic::Program& program() const { return *program_; }
  const Vector& trim_control() const { return trim_control_; }  // Within the limits.

  // Replaces a control within the dead zone by the trim.
  void ApplyDeadZone(std::span<double> control) const;

  // Runs a kernel at a node.
  template <class... Rows>
  void Run(size_t kernel, int node, Rows*... rows) const {
    program_->kernel(kernel)(constants_.row(), situation_.row(), clocks_.row(node), rows...);
  }

 private:
  void FindTrim(std::span<const double> state);
  void ChooseObstacles(const simulation::Tick& tick, size_t slot);

  const simulation::World& world_;
  std::shared_ptr<const symbolic::Program> program_;
  int nodes_;
  double step_;
  double dead_zone_;
  symbolic::LaneArray constants_;
  symbolic::LaneArray situation_;
  symbolic::LaneArray clocks_;
  simulation::Gauge gauge_;
  std::vector<double> turns_;
  Vector trim_state_;
  Vector trim_control_;
};

}  // namespace understudy::assist
