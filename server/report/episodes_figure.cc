#include "report/episodes_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "report/overlay.h"

namespace understudy::report {
namespace {

constexpr int kTimeColumn = 0;
constexpr int kClearanceColumn = 1;
constexpr int kFirstSignalColumn = 2;
constexpr std::array<std::string_view, 3> kOutcomesByColour = {"timeout", "crash", "success"};
constexpr int kObstacleColour = 3;
constexpr int kCircleSides = 48;
constexpr size_t kMostCircles = 300;

void AddPaths(const DrawnEpisodes& episodes, int x, int y, Panel& panel) {
  for (const DrawnEpisodes::Path& path : episodes.paths) {
    const auto colour =
        static_cast<int>(std::ranges::find(kOutcomesByColour, path.outcome) - kOutcomesByColour.begin());
    const size_t rows = path.rows.rows();
    panel.series.push_back({.label = path.outcome,
                            .colour = colour,
                            .x = AtEachTime(path.rows, x, rows),
                            .y = AtEachTime(path.rows, y, rows)});
  }
}

Series Circle(double x, double y, double radius) {
  Series circle{.label = "obstacle", .style = Series::Style::kDashed, .colour = kObstacleColour};
  for (int corner = 0; corner <= kCircleSides; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / kCircleSides;
    circle.x.push_back(x + (radius * std::cos(angle)));
    circle.y.push_back(y + (radius * std::sin(angle)));
  }
  return circle;
}

// The first coordinate against the `up` one. An obstacle far from its episode's path would only shrink the picture.
Panel Map(const DrawnEpisodes& episodes, int up) {
  Panel panel{.x = {episodes.columns[0].name}, .y = {episodes.columns[up].name}};
  AddPaths(episodes, kFirstSignalColumn, kFirstSignalColumn + up, panel);
  std::set<std::array<double, 3>> circles;
  for (const DrawnEpisodes::Path& path : episodes.paths) {
    for (int row = 0; row < path.obstacles.rows() && circles.size() < kMostCircles; ++row) {
      const std::array circle = {path.obstacles(row, 1), path.obstacles(row, 1 + up), path.obstacles(row, 4)};
      const auto xs = path.rows.col(kFirstSignalColumn).array();
      const auto ys = path.rows.col(kFirstSignalColumn + up).array();
      const double size = std::hypot(xs.maxCoeff() - xs.minCoeff(), ys.maxCoeff() - ys.minCoeff());
      const double distance = std::sqrt(((xs - circle[0]).square() + (ys - circle[1]).square()).minCoeff());
      if (distance < size + (4 * circle[2])) circles.insert(circle);
    }
  }
  for (const auto& [x, y, radius] : circles) panel.series.push_back(Circle(x, y, radius));
  return panel;
}

Panel OverTime(const DrawnEpisodes& episodes, const Signal& signal, int column) {
  Panel panel = TimePanel(signal);
  AddPaths(episodes, kTimeColumn, column, panel);
  return panel;
}

}  // namespace

std::vector<Figure> DrawEpisodes(const DrawnEpisodes& episodes) {
  const std::string which = std::ssize(episodes.paths) < episodes.total
                                ? fmt::format("the first {} of {} episodes", episodes.paths.size(), episodes.total)
                                : "each episode";
  Figure paths{"paths", fmt::format("Clearance in {}, with lines at zero and at the margin.", which)};
  if (episodes.dimensions == 1) paths.panels.push_back(OverTime(episodes, episodes.columns[0], kFirstSignalColumn));
  for (int up = 1; up < episodes.dimensions; ++up) paths.panels.push_back(Map(episodes, up));
  if (episodes.dimensions > 1) {
    paths.caption += " Paths are of the centre of the body's first part; obstacles that move are shown at a few times.";
  }
  paths.panels.push_back(OverTime(episodes, {.name = "clearance", .limits = {0, episodes.margin}}, kClearanceColumn));

  Figure states{"states", fmt::format("The states in {}.", which)};
  for (int column = episodes.dimensions; column < episodes.columns.size(); ++column) {
    states.panels.push_back(OverTime(episodes, episodes.columns[column], kFirstSignalColumn + column));
  }
  return {paths, states};
}

}  // namespace understudy::report
