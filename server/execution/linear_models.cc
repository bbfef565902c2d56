#include "execution/linear_models.h"

#include <algorithm>

#include "execution/table_law.h"

namespace understudy::execution {

LinearModels::LinearModels(const model::Plant& plant, size_t rows)
    : disturbance(plant.states.size() * plant.states.size()), point_(plant.states.size() + plant.controls.size()) {
  models.reserve(rows * (plant.states.size() + plant.measurements.size()) * (1 + point_.size()));
  for (int i = 0; i < plant.measurements.size(); ++i) {
    noise.push_back(plant.measurements[i].noise);
    if (plant.measurements[i].periodic) periodic.push_back(i);
  }
}

void LinearModels::Along(const FeedbackTable& table, double time, std::span<const double> estimate,
                         estimation::Linearisation& plant) {
  const size_t rows = table.times.size();
  const size_t n = estimate.size();
  const size_t m = point_.size() - n;
  auto mean = Vector::Map(disturbance.data(), std::ssize(disturbance));
  mean.setZero();
  models.clear();
  step = 1;
  for (size_t row = 0; row < rows; ++row) {
    const auto gains = std::span(table.gains).subspan(row * m * n, m * n);
    const bool steers = std::ranges::any_of(gains, [](double gain) { return gain != 0; });
    const double middle = (table.times[row] + table.times[std::min(row + 1, rows - 1)]) / 2;
    const auto state = std::span(point_.data(), n);
    for (size_t i = 0; i < n; ++i) state[i] = steers ? Reference(table, row, middle, i) : estimate[i];
    const auto control = std::span(table.controls).subspan(row * m, m);
    std::ranges::copy(control, point_.data() + n);
    plant.At(time + middle, state, control);
    for (int i = 0; i < plant.slopes.rows(); ++i) {
      const double value = i < n ? plant.rates[i] : plant.readings[i - plant.rates.size()];
      models.push_back(value - plant.slopes.row(i).dot(point_));
      for (const double slope : plant.slopes.row(i)) models.push_back(slope);
    }
    mean += plant.disturbance.reshaped() / static_cast<double>(rows);
    step = std::min(step, plant.AccurateStep());
  }
}

}  // namespace understudy::execution
