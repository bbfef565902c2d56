// The states in which a plant can stay still.
//
// They form a family, whose coordinates are some of the states: the *pose*. The other states are the *motion*. For each
// pose there is a *trim*: the motion and control that hold it. A grid of cells covers the part of the pose on which the
// dynamics depend, each with its trim and the plant's linearisation there.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "base/matrix.h"
#include "model/scene.h"

namespace understudy::simulation {

struct Trim {
  Vector state;
  Vector control;
  bool holds = false;  // Whether controls well inside their limits keep the plant still here.
  // How the trim follows each coordinate of the pose: the states' rows, then the controls'.
  Matrix slopes;
  // The linearisation in the pose and the distances of motion and control from their trim. The pose's columns are zero.
  Matrix a;
  Matrix b;
};

struct GridAxis {
  int state = 0;
  double first = 0;  // The lower edge.
  double width = 1;
  int cells = 1;
  bool periodic = false;  // Whether the last cell is followed by the first.
};

class RestFamily {
 public:
  static absl::StatusOr<RestFamily> Find(const model::Scene& scene);

  std::vector<int> pose;    // Indices of states.
  std::vector<int> motion;  // The others.
  std::vector<GridAxis> axes;
  std::vector<Trim> cells;
  size_t home = 0;     // The cell of the rest near the scene's start.
  Vector half_ranges;  // Of the controls.
  // For each state, the most that one unit of it moves the body or a limit.
  Vector leverage;

  // The cell of the state whose entries lie `stride` apart. Writes to `turns`, for each axis, what must be added to the
  // cell's coordinate to bring it to the state's side of any wrapping. Allocates nothing.
  size_t Locate(const double* state, int stride, std::span<double> turns) const;
};

}  // namespace understudy::simulation
