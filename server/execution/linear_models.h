// The plant made linear along a feedback table, for a robot that must estimate its state by itself. It is the message
// Observer of execution.proto.
#pragma once

#include <span>
#include <vector>

#include "estimation/linearisation.h"
#include "execution/feedback_table.h"

namespace understudy::execution {

struct LinearModels {
  // With room for so many rows.
  LinearModels(const model::Plant& plant, size_t rows);

  // `time` is that from which the table counts. A row without gains has no state of its own, so it takes `estimate`.
  // Allocates nothing within the room.
  void Along(const FeedbackTable& table, double time, std::span<const double> estimate,
             estimation::Linearisation& plant);

  std::vector<double> models;
  std::vector<double> disturbance;
  std::vector<double> noise;
  std::vector<int> periodic;
  double step = 0;

 private:
  Vector point_;  // A state, then a control.
};

}  // namespace understudy::execution
