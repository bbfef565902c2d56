// Figures as data: what to show, not how to draw it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace understudy::report {

struct Series {
  enum class Mark : uint8_t {
    kLine,
    kSteps,   // Each y holds until the next x.
    kBand,    // The area from `low` to `high`; has no y.
    kBars,    // From zero. A panel's series of bars stand side by side.
    kPoints,  // Points and bars have error bars if `low` and `high` are set.
  };
  enum class Style : uint8_t { kSolid, kFaint, kDashed };

  std::string label;  // For the legend, which shows each label once. May be empty.
  Mark mark = Mark::kLine;
  Style style = Style::kSolid;
  int colour = 0;        // Series with the same number share a colour.
  bool outlier = false;  // The axes need not make room for it, unless there is nothing else.
  // Each has the length of x, or is empty. A value that is not finite leaves a gap.
  std::vector<double> x, y, low, high;
};

struct Axis {
  std::string label;
  std::string unit;
  bool logarithmic = false;
  bool whole = false;                   // Only whole numbers make sense, as for iterations.
  std::vector<std::string> categories;  // If set, the names of the positions 0, 1, 2 and so on.
};

struct Panel {
  std::string title;
  Axis x, y;
  std::vector<Series> series;
  std::vector<double> limits;  // Values of y, drawn if they are near enough to the data.
};

struct Figure {
  std::string name;  // For programs, such as "trajectories".
  std::string caption;
  std::vector<Panel> panels;
};

// Thins a long line, steps or band to at most kMostPoints, keeping its ends and the extremes of every stretch, so that
// it looks the same when drawn.
inline constexpr size_t kMostPoints = 1000;
Series Thinned(Series series);

}  // namespace understudy::report
