// Checks a robot's scans, keeps the newest, and knows when that may no longer be driven on.
#pragma once

#include <absl/status/status.h>

#include <vector>

#include "model/scene.h"
#include "simulation/scan.h"
#include "understudy/v1/control.pb.h"

namespace understudy::live {

// Refuses a sensor that is out of range, or that the scene or the method cannot use.
absl::Status CheckSensor(const v1::OpenStream& request, const model::Scene& scene);

// Never allocates after it is made.
class Scanner {
 public:
  Scanner(const v1::Sensor& sensor, const v1::StreamOpened& shape);

  // For a tick that was not rejected. Returns NO_SCAN, BAD_SCAN or no fault.
  v1::Answer::Fault Take(const v1::Tick& tick);
  // The last sound one, however old. Before the first, one in which no place is free.
  const simulation::Scan& scan() const { return scan_; }

  // The robot may have been moved, and its clock may begin again.
  void NewEpisode();

 private:
  bool Read(const v1::Scan& message);

  int dimensions_;
  double period_;
  double max_age_;
  simulation::Scan scan_;
  double time_ = -model::kUnlimited;  // Of that scan.
  bool broken_ = false;               // Whether a bad one has come since.
  std::vector<simulation::View> views_;
  std::vector<simulation::ScanPoint> points_;
  std::vector<simulation::ScanSegment> segments_;
};

}  // namespace understudy::live
