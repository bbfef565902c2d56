#include "live/replay_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "jobs/episodes.h"
#include "report/episodes_figure.h"
#include "report/overlay.h"
#include "simulation/sketch.h"

namespace understudy::live {
namespace {

using report::Series;

constexpr int kGoalColour = 2;
constexpr int kLimitColour = 5;
constexpr int kInterventionColour = 4;
constexpr size_t kMostMarks = 200;

// As much of its outlines as lies within the view, since they may reach far beyond it.
void AddRegion(const v1::Scenery::Region& region, const v1::Scenery& scenery, Series line, report::Panel& panel) {
  for (const v1::Scenery::Region::Outline& outline : region.outlines()) {
    for (int i = 0; i < outline.points_size(); i += 2) {
      const auto at = [&](int axis, double share) {
        const double from = outline.points(i + axis);
        const double to = outline.points((i + 2 + axis) % outline.points_size());
        return std::lerp(from, to, share);
      };
      double enters = 0;
      double leaves = 1;
      for (const int axis : {0, 1}) {
        const auto share = [&](double edge) { return (edge - at(axis, 0)) / (at(axis, 1) - at(axis, 0)); };
        const auto [first, last] = std::minmax({share(scenery.view(axis)), share(scenery.view(axis + 2))});
        enters = std::max(enters, first);
        leaves = std::min(leaves, last);
      }
      if (!(enters < leaves)) continue;
      line.x.insert(line.x.end(), {at(0, enters), at(0, leaves), NAN});
      line.y.insert(line.y.end(), {at(1, enters), at(1, leaves), NAN});
    }
  }
  if (!line.x.empty()) panel.series.push_back(std::move(line));
}

Series Interventions(simulation::RecordedEpisode& episode, const model::Scene& scene) {
  const simulation::Probe centre(scene.plant, scene.body[0].at);
  Series marks{.label = "assisted", .mark = Series::Mark::kPoints, .colour = kInterventionColour};
  for (size_t row = 0; row < episode.rows(); ++row) {
    if (!episode.Intervened(row)) continue;
    const simulation::Tick tick = episode.At(row);
    const std::vector<double> at = centre(tick.time, tick.state, {});
    marks.x.push_back(at[0]);
    marks.y.push_back(at[1]);
    row += episode.rows() / kMostMarks;
  }
  return marks;
}

report::Figure DrawPath(simulation::RecordedEpisode& episode, const model::Scene& scene, const v1::Scenery& scenery) {
  const simulation::Sketch sketch = jobs::SketchOf(episode, scene);
  report::DrawnEpisodes drawn{.dimensions = scene.dimensions,
                              .margin = scene.margin,
                              .paths = {{episode.outcome(), sketch.Rows(), sketch.Obstacles()}}};
  for (int axis = 0; axis < scene.dimensions; ++axis) drawn.columns.push_back({fmt::format("body.{}", "xyz"[axis])});
  report::Figure figure = report::DrawEpisodes(drawn).front();
  figure.caption = "The clearance, with lines at zero and at the margin.";
  if (scene.dimensions < 2) return figure;

  figure.caption += " The path and the limits are for the centre of the body's first part.";
  report::Panel& map = figure.panels.front();
  AddRegion(scenery.body(0).room(), scenery, {.label = "limit", .colour = kLimitColour}, map);
  AddRegion(scenery.goal(), scenery, {.label = "goal", .style = Series::Style::kDashed, .colour = kGoalColour}, map);
  if (Series marks = Interventions(episode, scene); !marks.x.empty()) map.series.push_back(std::move(marks));
  return figure;
}

report::Figure DrawControls(simulation::RecordedEpisode& episode, const model::Scene& scene) {
  const size_t count = scene.plant.controls.size();
  std::vector<Series> asked(count, {.label = "asked", .mark = Series::Mark::kSteps, .style = Series::Style::kDashed});
  std::vector<Series> applied(count, {.label = "applied", .mark = Series::Mark::kSteps, .colour = kInterventionColour});
  for (size_t row = 0; row < episode.rows(); ++row) {
    const double time = episode.At(row).time;
    const auto add = [&](std::vector<Series>& lines, const std::vector<double>& values) {
      for (size_t i = 0; i < count; ++i) {
        lines[i].x.push_back(time);
        lines[i].y.push_back(values[i]);
      }
    };
    add(asked, episode.Asked(row));
    add(applied, episode.Control(row));
  }
  report::Figure figure{"controls", "The controls that the pilot asked for, and those that acted."};
  for (size_t i = 0; i < count; ++i) {
    const model::Signal& control = scene.plant.controls[i];
    figure.panels.push_back(report::TimePanel({.name = control.name, .unit = control.unit}));
    figure.panels.back().series = {Thinned(std::move(applied[i])), Thinned(std::move(asked[i]))};
  }
  return figure;
}

}  // namespace

std::vector<report::Figure> DrawReplay(simulation::RecordedEpisode& episode, const model::Scene& scene,
                                       const v1::Scenery& scenery) {
  return {DrawPath(episode, scene, scenery), DrawControls(episode, scene)};
}

}  // namespace understudy::live
