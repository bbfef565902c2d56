#include "live/scanner.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "live/intake.h"

namespace understudy::live {
namespace {

constexpr double kLongestScanAge = 2;  // Seconds.
constexpr double kCoarsestResolution = 0.5;
constexpr double kDefaultResolution = std::numbers::pi / 180;
constexpr double kWidestView = 2 * std::numbers::pi * (1 + 1e-6);  // Also if it was rounded to a float.

simulation::Position PositionAt(const double* numbers, int dimensions) {
  return {numbers[0], dimensions > 1 ? numbers[1] : 0, dimensions > 2 ? numbers[2] : 0};
}

bool AreGroups(const google::protobuf::RepeatedField<double>& numbers, int size, int most) {
  return numbers.size() % size == 0 && numbers.size() / size <= most && AreNumbers(Span(numbers), numbers.size());
}

}  // namespace

absl::Status CheckSensor(const v1::OpenStream& request, const model::Scene& scene) {
  if (!request.has_sensor()) return absl::OkStatus();
  const v1::Sensor& sensor = request.sensor();
  if (scene.body.empty())
    return BadInput({.key = "sensor"}, "needs a scene with a 'body', to keep clear of what it sees");
  if (request.method() != v1::OpenStream::FILTER && request.method() != v1::OpenStream::NONE) {
    return BadInput({.key = "sensor"}, "Maxwell's demon cannot see scans; use the filter, or send obstacles");
  }
  if (!(sensor.max_age() > 0 && sensor.max_age() <= kLongestScanAge)) {
    return BadInput({.key = "sensor.max_age"}, fmt::format("must be above 0 and at most {} s", kLongestScanAge));
  }
  if (!(sensor.resolution() >= 0 && sensor.resolution() <= kCoarsestResolution)) {
    return BadInput({.key = "sensor.resolution"}, fmt::format("must be from 0 to {} radians", kCoarsestResolution));
  }
  return absl::OkStatus();
}

Scanner::Scanner(const v1::Sensor& sensor, const v1::StreamOpened& shape)
    : dimensions_(shape.dimensions()),
      period_(1 / shape.rate()),
      max_age_(sensor.max_age()),
      scan_(dimensions_, sensor.resolution() > 0 ? sensor.resolution() : kDefaultResolution) {
  views_.reserve(simulation::kMaxScanViews);
  points_.reserve(simulation::kMaxScanPoints);
  segments_.reserve(simulation::kMaxScanSegments);
}

v1::Answer::Fault Scanner::Take(const v1::Tick& tick) {
  // A time that is not a number goes on to be refused.
  if (const double time = tick.scan().time(); tick.has_scan() && !(time <= time_)) {
    broken_ = !(time <= tick.time() + period_ && Read(tick.scan()));
    if (!broken_) {
      scan_.Set(views_, points_, segments_);
      time_ = time;
    }
  }
  if (broken_) return v1::Answer::BAD_SCAN;
  return tick.time() - time_ <= max_age_ ? v1::Answer::NO_FAULT : v1::Answer::NO_SCAN;
}

bool Scanner::Read(const v1::Scan& message) {
  if (message.views().empty() || message.views().size() > simulation::kMaxScanViews ||
      !AreGroups(message.points(), dimensions_, simulation::kMaxScanPoints) ||
      !AreGroups(message.segments(), 2 * dimensions_, simulation::kMaxScanSegments)) {
    return false;
  }
  views_.clear();
  for (const v1::Scan::View& view : message.views()) {
    const double range = view.range();
    if (!AreNumbers(Span(view.at()), dimensions_) || !AreNumbers(Span(view.facing()), dimensions_) ||
        !(view.angle() > 0 && view.angle() <= kWidestView) || !AreNumbers({&range, 1}, 1) || range <= 0) {
      return false;
    }
    const simulation::Position facing = PositionAt(view.facing().data(), dimensions_);
    if (!std::isnormal(facing.squaredNorm())) return false;
    views_.push_back({PositionAt(view.at().data(), dimensions_), facing.normalized(), view.angle(), range});
  }
  points_.clear();
  for (int i = 0; i < message.points().size(); i += dimensions_) {
    points_.push_back({PositionAt(message.points().data() + i, dimensions_)});
  }
  segments_.clear();
  for (int i = 0; i < message.segments().size(); i += 2 * dimensions_) {
    const double* ends = message.segments().data() + i;
    segments_.push_back({PositionAt(ends, dimensions_), PositionAt(ends + dimensions_, dimensions_)});
  }
  return true;
}

void Scanner::NewEpisode() {
  scan_.Set({}, {}, {});
  time_ = -model::kUnlimited;
  broken_ = false;
}

}  // namespace understudy::live
