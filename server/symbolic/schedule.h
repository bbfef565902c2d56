// The order in which a kernel computes its nodes.
#pragma once

#include <functional>

#include "symbolic/expr.h"

namespace understudy::symbolic {

// Keeps `nodes` in their order, operands first, except where moving one frees a register: a value that is made from
// loads alone waits until it is needed, and the only use of a value follows it as soon as it can.
Exprs Schedule(const Exprs& nodes, const std::function<bool(Expr)>& is_loaded);

}  // namespace understudy::symbolic
