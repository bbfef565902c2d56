// What either method works on and gives back.
#pragma once

#include <functional>
#include <vector>

#include "learning/learn.h"
#include "learning/replanner.h"

namespace understudy::learning {

struct Lesson {
  const model::Task& task;
  const Demonstrations& demonstrations;
  const LearnOptions& options;
  Replanner& replanner;
  // Takes the weights at first and after each iteration, and the share of the work that is done.
  std::function<void(const Vector& weights, double done)> report;
};

// Weights, with a problem and its plan for each demonstration.
struct Estimate {
  Vector weights;
  std::vector<planning::Problem> problems;
  std::vector<planning::Plan> plans;
};

// Plans from the recorded movements themselves, so that each plan is the minimum nearest its demonstration.
Estimate PlanNearDemonstrations(const Lesson& lesson, const Vector& weights, const planning::PlanOptions& options);

// Plans again from the estimate's plans, for problems that the caller may have changed, with these weights.
void Replan(const Lesson& lesson, const Vector& weights, const planning::PlanOptions& options, Estimate& estimate);

}  // namespace understudy::learning
