#include "assist/sweep.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "assist/backup_kernels.h"

namespace understudy::assist {
namespace {

using simulation::Position;

// In margins.
constexpr double kPlay = 0.25;    // From an anchor.
constexpr double kPadding = 0.5;  // Beyond the body, that must be seen too.
constexpr double kCarried = 2;    // From an anchor: a robot that gets so far in spite of the filter is anchored afresh.
constexpr double kChordError = 0.1;

constexpr int kHalvings = 4;
constexpr double kStepsAhead = 4;  // For which one search of the scan should serve.
// When nothing is certified, leaving seen space is this much worse than coming as far into the margin.
constexpr double kUnseenWeight = 1000;

std::vector<Position> Front(int dimensions) {
  constexpr double kPi = std::numbers::pi;
  std::vector<Position> front = {Position::UnitX()};
  const int rings = dimensions == 2 ? 8 : 4;
  for (int ring = 1; ring <= rings && dimensions > 1; ++ring) {
    const double tilt = kPi / 2 * ring / rings;
    const int count = dimensions == 2 ? 2 : static_cast<int>(std::ceil(4 * rings * std::sin(tilt)));
    for (int i = 0; i < count; ++i) {
      const double roll = 2 * kPi * i / count;
      front.emplace_back(std::cos(tilt), std::sin(tilt) * std::cos(roll),
                         dimensions == 2 ? 0 : std::sin(tilt) * std::sin(roll));
    }
  }
  return front;
}

}  // namespace

int Sweep::ExtraSlots(const model::Scene& scene) {
  return static_cast<int>(scene.body.size()) * (1 + scene.dimensions);
}

Sweep::Sweep(const Safeguard& guard, int slots)
    : scene_(guard.world().scene()),
      margin_(guard.margin),
      step_(guard.step),
      extras_(slots),
      centres_(slots - (2 * scene_.dimensions * static_cast<int>(scene_.body.size()))),
      centres_before_((slots + centres_) / 2),
      front_(Front(scene_.dimensions)),
      body_(scene_.body.size()),
      anchors_(body_.size()) {}

Position Sweep::Read(const symbolic::LaneArray& run, int slot, int lane) const {
  return {run.at(slot, lane), scene_.dimensions > 1 ? run.at(slot + 1, lane) : 0,
          scene_.dimensions > 2 ? run.at(slot + 2, lane) : 0};
}

double Sweep::See(const simulation::Scan& scan, double allowance, const symbolic::LaneArray& run) {
  scan_ = &scan;
  allowance_ = allowance;
  const int dimensions = scene_.dimensions;
  for (int part = 0; part < body_.size(); ++part) body_[part] = Read(run, centres_ + (part * dimensions), 0);
  double clearance = model::kUnlimited;
  for (int part = 0; part < body_.size(); ++part) {
    const Position& centre = body_[part];
    const double radius = scene_.body[part].radius;
    const double strayed = anchored_ ? (centre - anchors_[part]).norm() : model::kUnlimited;
    if (!(strayed < kCarried * margin_) ||
        (strayed > kPlay * margin_ && LeadsIntoFreeSpace(centre, radius, (centre - anchors_[part]) / strayed))) {
      anchors_[part] = centre;
    }
    const double distance = centre.allFinite() ? scan.Distance(centre, model::kUnlimited) : -model::kUnlimited;
    clearance = std::min(clearance, distance - radius);
    const int slot = extras_ + (part * (1 + dimensions));
    run.Broadcast(0, slot, distance);
    for (int axis = 0; axis < dimensions; ++axis) run.Broadcast(0, slot + 1 + axis, anchors_[part][axis]);
  }
  anchored_ = true;
  return clearance;
}

void Sweep::Check(const symbolic::LaneArray& run, int lane, double enough) const {
  const int dimensions = scene_.dimensions;
  double& clearance = run.at(Run::kClearance, lane);
  double& room = run.at(Run::kRoom, lane);
  for (int part = 0; part < body_.size(); ++part) {
    const double radius = scene_.body[part].radius;
    const int slot = extras_ + (part * (1 + dimensions));
    const Probed from{Read(run, centres_before_ + (part * dimensions), lane), run.at(slot, lane)};
    Probed to{Read(run, centres_ + (part * dimensions), lane), 0};
    const double length = (to.at - from.at).norm();
    if (!std::isfinite(length)) {
      clearance = room = -model::kUnlimited;
      return;
    }
    to.distance = from.distance - length;
    double passing = to.distance;
    if (to.distance < radius + enough) {
      to.distance = scan_->Distance(to.at, radius + enough + (kStepsAhead * length));
      passing = AlongChord(from, to, radius + enough, kHalvings);
    }
    run.at(slot, lane) = to.distance;
    clearance = std::min(clearance, passing - radius);
    room = std::min(room, to.distance - radius);

    const Position anchor = Read(run, slot + 1, lane);
    const double strayed = (to.at - anchor).norm();
    const double beyond = strayed - (kPlay * margin_);
    if (beyond <= 0 || strayed <= (from.at - anchor).norm()) continue;
    if (LeadsIntoFreeSpace(to.at, radius, (to.at - from.at) / length)) {
      for (int axis = 0; axis < dimensions; ++axis) run.at(slot + 1 + axis, lane) = to.at[axis];
    } else {
      const double left = margin_ + allowance_ - beyond;
      clearance = std::min(clearance, left);
      room = std::min(room, left);
      run.at(Run::kShortfall, lane) += kUnseenWeight * step_ * beyond * beyond;
    }
  }
}

// The balls about both ends are empty, so nothing is nearer to the chord than the circle in which they meet.
double Sweep::AlongChord(const Probed& from, const Probed& to, double enough,  // NOLINT(misc-no-recursion)
                         int halvings) const {
  const double ends = std::min(from.distance, to.distance);
  const double squared = (to.at - from.at).squaredNorm();
  const double difference = (from.distance * from.distance) - (to.distance * to.distance);
  if (!(std::abs(difference) < squared)) return ends;
  const double to_circle = (difference + squared) * (difference + squared) / (4 * squared);
  const double least = std::sqrt(std::max((from.distance * from.distance) - to_circle, 0.0));
  if (least >= enough || ends - least < kChordError * margin_ || halvings == 0) return least;
  Probed middle{(from.at + to.at) / 2, 0};
  middle.distance = scan_->Distance(middle.at, enough + std::sqrt(squared));
  return std::min(AlongChord(from, middle, enough, halvings - 1), AlongChord(middle, to, enough, halvings - 1));
}

bool Sweep::LeadsIntoFreeSpace(const Position& centre, double radius, const Position& direction) const {
  const bool upright = std::abs(direction.z()) > 0.9;
  const Position side =
      (upright ? Position(0, -direction.z(), direction.y()) : Position(-direction.y(), direction.x(), 0)).normalized();
  const Position up = direction.cross(side);
  return std::ranges::all_of(front_, [&](const Position& way) {
    const Position place =
        centre + (radius + kPadding * margin_) * (way.x() * direction + way.y() * side + way.z() * up);
    if (scan_->SawFree(place)) return true;
    for (size_t part = 0; part < body_.size(); ++part) {
      if ((place - body_[part]).norm() < scene_.body[part].radius) return true;
    }
    return false;
  });
}

}  // namespace understudy::assist
