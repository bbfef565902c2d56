// A scene's clearances as expressions, all in the unit of its margin.
#pragma once

#include <vector>

#include "model/scene.h"
#include "planning/equations.h"

namespace understudy::simulation {

using symbolic::Expr;
using symbolic::Exprs;

// The scene as a task with no cost, so that planning::Equations can trace it. Its identity covers the geometry.
model::Task AsTask(const model::Scene& scene);

struct Geometry {
  Geometry(const model::Scene& scene, const planning::Equations& eq, const Exprs& state, Expr time);

  Expr LeastLimit() const;  // Huge when there is none.

  Exprs limits;   // The scene's own, then the plant's.
  Exprs centres;  // Of each part of the body in turn.
};

}  // namespace understudy::simulation
