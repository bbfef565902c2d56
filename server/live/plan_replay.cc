#include "live/plan_replay.h"

#include <algorithm>
#include <cmath>

#include "jobs/executables.h"
#include "live/painter.h"
#include "simulation/floor_plan.h"
#include "wire/pieces.h"

namespace understudy::live {
namespace {

constexpr int kMostPlanFrames = 500;
constexpr int kPosesInView = 32;

std::span<const double> RowOfPlan(const v1::Matrix& matrix, int row) {
  return {matrix.values().data() + (int64_t{row} * matrix.columns()), static_cast<size_t>(matrix.columns())};
}

// The `index`th of `count` + 1 steps that are spread evenly from the first to the last.
int SpreadStep(const v1::Plan& plan, int index, int count) {
  return static_cast<int>(int64_t{index} * (plan.states().rows() - 1) / count);
}

// Holds the plant's look throughout the movement.
simulation::Box ViewOfPlan(model::Scene scene, const v1::Plan& plan) {
  simulation::Box view;
  for (int pose = 0; pose <= kPosesInView; ++pose) {
    scene.start.clear();
    for (const double value : RowOfPlan(plan.states(), SpreadStep(plan, pose, kPosesInView))) {
      scene.start.push_back({.base = value});
    }
    const simulation::Box box = simulation::FloorPlan(scene).view;
    if (!(box.size() > 0)) continue;
    view.Include(box.low);
    view.Include(box.high);
  }
  return view;
}

}  // namespace

absl::Status ReplayPlan(store::Database& database, const v1::ReplayRequest& request,
                        absl::FunctionRef<bool(const v1::ReplayPiece&)> send) {
  if (!request.recording().empty() || request.has_scene() || request.svg()) {
    return BadInput({.key = "job"}, "takes no `recording`, `scene` or `svg`; a job's report has its plots");
  }
  const absl::StatusOr<jobs::StoredPlan> stored = jobs::LoadPlan(database, request.job(), request.trial());
  if (!stored.ok()) return stored.status();
  const v1::Plan& plan = stored->plan;
  const int steps = plan.controls().rows();
  model::Scene scene{.name = stored->task.plant.name, .plant = stored->task.plant, .rate = steps / plan.duration()};
  scene.start.resize(scene.plant.states.size(), {.base = 0.0});
  const Painter painter(scene);
  const int intervals = std::min(steps, kMostPlanFrames);

  v1::ReplayPiece piece;
  v1::ReplayPiece::Head& head = *piece.mutable_head();
  *head.mutable_scenery() = painter.scenery();
  head.mutable_scenery()->clear_view();
  if (const simulation::Box view = ViewOfPlan(scene, plan); view.size() > 0) {
    for (const double side : {view.low.x, view.low.y, view.high.x, view.high.y}) {
      head.mutable_scenery()->add_view(static_cast<float>(side));
    }
  }
  head.set_frames(intervals + 1);
  head.set_seconds(plan.duration());
  for (int index = 0; index <= intervals; ++index) {
    if (index == 0 || piece.ByteSizeLong() >= wire::kPieceBytes) {
      if (!send(piece)) return absl::OkStatus();
      piece.Clear();
    }
    const int step = SpreadStep(plan, index, intervals);
    const std::span<const double> control = RowOfPlan(plan.controls(), std::max(step - 1, 0));
    v1::Frame& frame = *piece.add_frames();
    frame.set_tick(step);
    frame.set_last(step == steps);
    frame.set_clearance(NAN);
    frame.mutable_control()->Assign(control.begin(), control.end());
    painter.Paint({.time = plan.duration() * step / steps, .state = RowOfPlan(plan.states(), step)}, control, frame);
  }
  send(piece);
  return absl::OkStatus();
}

}  // namespace understudy::live
