// One calculation on many items, such as the columns of a matrix. Written out for each item, a large one takes long to
// compile and overflows the CPU's instruction cache, so it becomes a loop instead.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "symbolic/expr.h"

namespace understudy::symbolic {

// `function` of each of `items`, which have one size. It is a loop if that would take `least_operations` in all, and
// its results can then be substituted, interpreted and compiled, but not differentiated.
std::vector<Exprs> Map(std::span<const Exprs> items, const std::function<Exprs(const Exprs&)>& function,
                       size_t least_operations = 6000);

}  // namespace understudy::symbolic
