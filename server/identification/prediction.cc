#include "identification/prediction.h"

#include <algorithm>
#include <cmath>

namespace understudy::identification {
namespace {

constexpr int kPlottedTrials = 3;
constexpr int kPlottedRows = 1'000;
constexpr int kOpeningsInASegment = 10;  // At most this part of a segment serves to estimate its start.
constexpr Stopping kOpeningStop = {.tolerance = 1e-6, .steps = 30};

Estimate StartFromOpenings(Shooter& shooter, const Observations& observations, Estimate estimate, int length) {
  const std::vector<Segment> whole = estimate.segments = Cut(observations, length);
  const int least = LeastLength(observations);
  const int most = FirstLength(observations);
  for (Segment& segment : estimate.segments) {
    segment.end = std::min(segment.end, segment.begin + std::clamp(segment.rows() / kOpeningsInASegment, least, most));
  }
  Minimise(shooter, observations, {}, kOpeningStop, estimate);
  for (size_t s = 0; s < whole.size(); ++s) estimate.segments[s].end = whole[s].end;
  return estimate;
}

}  // namespace

std::optional<Split> HoldOut(const Observations& observations, double share) {
  if (share <= 0) return std::nullopt;
  Split split;
  split.kept = split.held_out = {
      observations.channels, {}, observations.interval, observations.hidden_states, observations.start_weights};
  const std::vector<Record>& records = observations.records;
  const auto first_held = [&](int count) {
    return count - std::clamp(static_cast<int>((share * count) + 1e-9), 1, count - 1);
  };
  if (records.size() > 1) {
    const auto boundary = records.begin() + first_held(static_cast<int>(records.size()));
    split.kept.records.assign(records.begin(), boundary);
    split.held_out.records.assign(boundary, records.end());
  } else {
    const int rows = records[0].rows();
    const int boundary = first_held(rows);
    if (std::min(boundary, rows - boundary) < 2 * LeastLength(observations)) return std::nullopt;
    split.kept.records = {records[0].Part(0, boundary)};
    split.held_out.records = {records[0].Part(boundary, rows)};
  }
  if (split.kept.Counts().sum() == 0 || split.held_out.Counts().sum() == 0) return std::nullopt;
  return split;
}

std::vector<Prediction> Predict(Shooter& shooter, const Observations& observations, const Fit& fit) {
  const Estimate estimate =
      StartFromOpenings(shooter, observations, fit.estimate, fit.unstable ? fit.length : observations.Longest());
  const Observations replay = shooter.Replay(observations, estimate);
  std::vector<Prediction> predictions;
  for (size_t index = 0; index < observations.records.size(); ++index) {
    const Record& record = observations.records[index];
    const Matrix& simulated = replay.records[index].measured;
    const auto missing = record.measured.array().isNaN();
    const Matrix squares = missing.select(0, (simulated - record.measured).array().square());
    const Vector counts = (!missing).matrix().cast<double>().colwise().sum();
    Prediction& prediction = predictions.emplace_back(record.name);
    prediction.errors = squares.colwise().sum().transpose().cwiseQuotient(counts).cwiseSqrt();
    if (index >= kPlottedTrials) continue;
    const auto rows = Eigen::seq(0, record.rows() - 1, 1 + ((record.rows() - 1) / kPlottedRows));
    prediction.times = record.times(rows);
    prediction.measured = record.measured(rows, Eigen::all);
    prediction.simulated = simulated(rows, Eigen::all);
  }
  for (const Segment& segment : estimate.segments) {
    double& horizon = predictions[segment.record].horizon;
    horizon = std::max(horizon, Duration(observations, segment));
  }
  return predictions;
}

}  // namespace understudy::identification
