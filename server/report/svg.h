#pragma once

#include <span>
#include <string>

#include "report/figure.h"

namespace understudy::report {

// One self-contained page with the figures one below another, each a grid of panels. It has no script, style sheet or
// link, and every label is escaped. Labels must be UTF-8.
std::string RenderSvg(std::span<const Figure> figures);

}  // namespace understudy::report
