#include "identification/driven.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "symbolic/traverse.h"

namespace understudy::identification {
namespace {

// The largest set of unmeasured states whose rates use no state outside it.
std::vector<int> DrivenStates(const model::Plant& plant, std::span<const Channel> channels) {
  std::vector<int> driven;
  symbolic::Exprs others;
  for (int i = 0; i < plant.states.size(); ++i) {
    if (std::ranges::count(channels, i, &Channel::signal) == 0) {
      driven.push_back(i);
    } else {
      others.push_back(plant.states[i].symbol);
    }
  }
  const auto coupled = [&](int i) -> bool { return symbolic::DependsOn({&plant.dynamics[i].value, 1}, others)[0]; };
  for (auto state = std::ranges::find_if(driven, coupled); state != driven.end();
       state = std::ranges::find_if(driven, coupled)) {
    others.push_back(plant.states[*state].symbol);
    driven.erase(state);
  }
  // With only outputs measured, that is the whole plant.
  return others.empty() ? std::vector<int>() : driven;
}

}  // namespace

void GuessDrivenStates(Shooter& shooter, const model::Plant& plant, const Vector& parameters,
                       Observations& observations) {
  const std::vector<int> driven = DrivenStates(plant, observations.channels);
  if (driven.empty()) return;
  Estimate whole{
      .parameters = parameters, .integration = {.step = observations.interval / 2}, .noise = observations.Spreads()};
  std::vector<Record>& records = observations.records;
  std::vector<int> first_rows;
  int rows = 0;
  for (int i = 0; i < records.size(); ++i) {
    whole.segments.push_back({i, 0, records[i].rows(), records[i].states.row(0)});
    first_rows.push_back(std::exchange(rows, rows + records[i].rows()));
  }
  Matrix paths = Matrix::Zero(rows, std::ssize(driven));
  shooter.Simulate(observations, whole, [&](int record, int row, const Vector& signals) {
    for (int j = 0; j < driven.size(); ++j) paths(first_rows[record] + row, j) = signals[driven[j]];
  });
  observations.start_weights.setZero(std::ssize(plant.states));
  for (int j = 0; j < driven.size(); ++j) {
    const double variance = (paths.col(j).array() - paths.col(j).mean()).square().mean();
    // One that never moved has no other scale than its size.
    const double size = paths.col(j).squaredNorm() / rows;
    const double weight = 1 / (variance > 1e-12 * size ? variance : size);
    if (!std::isnormal(weight)) continue;
    observations.start_weights[driven[j]] = weight;
    for (int i = 0; i < records.size(); ++i) {
      records[i].states.col(driven[j]) = paths.col(j).segment(first_rows[i], records[i].rows());
    }
  }
}

void AddStartPrior(const Observations& observations, const Estimate& estimate, Residuals& residuals) {
  for (size_t s = 0; s < residuals.grams.size(); ++s) {
    const Segment& segment = estimate.segments[s];
    Matrix& gram = residuals.grams[s];
    const Eigen::Index last = gram.rows() - 1;
    for (int i = 0; i < observations.start_weights.size(); ++i) {
      const double weight = estimate.persistence * observations.start_weights[i];
      const double error = segment.start[i] - observations.records[segment.record].states(segment.begin, i);
      gram(i, i) += weight;
      gram(last, i) = gram(i, last) += weight * error;
      gram(last, last) += weight * error * error;
      residuals.cost += weight * error * error;
    }
  }
}

}  // namespace understudy::identification
