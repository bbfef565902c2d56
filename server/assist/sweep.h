// Checks the steps of roll-outs against a scan: for their clearance, and for staying within what it saw to be free.
//
// A sensor rarely sees all round its own robot, so only the leading half of each moving part must be in seen space, or
// where the body is now. A part may go a quarter of a margin from its *anchor*, the last place that it reached in that
// way, wherever it likes; further into unseen space costs it as much clearance. Anchors last from tick to tick, so
// that small steps cannot add up.
#pragma once

#include <vector>

#include "assist/safeguard.h"
#include "simulation/scan.h"
#include "symbolic/lanes.h"

namespace understudy::assist {

// Nothing here allocates after construction.
class Sweep {
 public:
  // A run has `slots` slots for the kernels, and this many more after them.
  static int ExtraSlots(const model::Scene& scene);

  Sweep(const Safeguard& guard, int slots);

  void Reset() { anchored_ = false; }
  // Begins a run that has just been placed, and returns its clearance. The scan must last as long as the run does.
  double See(const simulation::Scan& scan, double allowance, const symbolic::LaneArray& run);
  // Lowers the clearance and the room of the step that a lane has just made. Both are exact up to `enough`.
  void Check(const symbolic::LaneArray& run, int lane, double enough) const;

 private:
  using Position = simulation::Position;

  struct Probed {
    Position at;
    double distance;  // To the scan, or less.
  };

  Position Read(const symbolic::LaneArray& run, int slot, int lane) const;
  double AlongChord(const Probed& from, const Probed& to, double enough, int halvings) const;
  bool LeadsIntoFreeSpace(const Position& centre, double radius, const Position& direction) const;

  const model::Scene& scene_;
  double margin_;
  double step_;
  int extras_;  // The first of the extra slots: for each part, its distance and its anchor.
  int centres_;
  int centres_before_;
  std::vector<Position> front_;  // Directions that cover the half of a sphere about the first axis.
  const simulation::Scan* scan_ = nullptr;
  double allowance_ = 0;
  std::vector<Position> body_;  // The centres at the tick.
  std::vector<Position> anchors_;
  bool anchored_ = false;
};

}  // namespace understudy::assist
