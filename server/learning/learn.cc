#include "learning/learn.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/stopwatch.h"
#include "learning/fit.h"
#include "learning/inverse_kkt.h"
#include "learning/mwal.h"
#include "learning/review.h"
#include "learning/whitener.h"

namespace understudy::learning {
namespace {

constexpr int kMostIterations = 10'000;

// Fills in each demonstration's terms, and gathers their slopes.
InverseKkt Assess(const model::Task& task, const Adjoint& adjoint, Demonstrations& demonstrations) {
  InverseKkt kkt(task);
  for (Demonstration& demonstration : demonstrations.trials) {
    TermSlopes slopes = adjoint.Run(demonstration);
    demonstration.terms = slopes.terms;
    kkt.Add(demonstration, std::move(slopes));
  }
  return kkt;
}

absl::Status CheckForMwal(const model::Task& task, const Demonstrations& demonstrations) {
  if (!demonstrations.states_known) {
    return BadInput({.key = "method"},
                    "MWAL needs every state of the plant, recorded or derived; use the method 'fit'");
  }
  for (const Demonstration& demonstration : demonstrations.trials) {
    if (demonstration.terms.allFinite()) continue;
    return BadInput({demonstration.name}, fmt::format("a cost term of {} is not finite on this trial", task.file));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckOptions(const model::Task& task, const LearnOptions& options) {
  if (task.costs.size() < 2) return BadInput({task.file, 0, "costs"}, "learning weights needs at least two terms");
  if (task.plant.controls.empty()) {
    return BadInput({task.file, 0, "plant"}, "it has no controls, so its movement says nothing about a cost");
  }
  if (options.iterations < 0 || options.iterations > kMostIterations) {
    return BadInput({.key = "iterations"},
                    fmt::format("must be from 1 to {}, not {}", kMostIterations, options.iterations));
  }
  if (!(options.rate >= 0 && std::isfinite(options.rate))) return BadInput({.key = "rate"}, "must be above zero");
  if (options.rate > 0 && options.method != Method::kMwal) return BadInput({.key = "rate"}, "only MWAL has a rate");
  return absl::OkStatus();
}

absl::StatusOr<Learnt> Learn(const model::Task& task, std::span<const recording::PlantTrial> trials,
                             const LearnOptions& options, symbolic::Compiler& compiler, const Observer& observer,
                             const IterationListener& listener) {
  if (absl::Status status = CheckOptions(task, options); !status.ok()) return status;
  const Stopwatch stopwatch;
  const double compiled_before = compiler.statistics().seconds;
  absl::StatusOr<Demonstrations> demonstrations = Prepare(task, trials);
  if (!demonstrations.ok()) return demonstrations.status();
  const absl::StatusOr<Adjoint> adjoint = Adjoint::Create(task, compiler);
  if (!adjoint.ok()) return adjoint.status();
  const InverseKkt kkt = Assess(task, *adjoint, *demonstrations);
  Progress progress{.total = 1, .stage = "learning"};
  absl::StatusOr<Replanner> replanner =
      Replanner::Create(task, compiler, [&] { return !observer || observer(progress); });
  if (!replanner.ok()) return replanner.status();

  std::vector<double> history;
  const Lesson lesson{task, *demonstrations, options, *replanner, [&](const Vector& weights, double done) {
                        history.insert(history.end(), weights.begin(), weights.end());
                        progress.done = done;
                        if (listener) listener(weights);
                      }};
  Learnt learnt{.fits = {demonstrations->channels.size(), {.noise = recording::kMissing}}};
  Estimate estimate;
  if (options.method == Method::kMwal) {
    if (absl::Status status = CheckForMwal(task, *demonstrations); !status.ok()) return status;
    estimate = RunMwal(lesson, learnt);
  } else {
    const auto whitener = CompileWhitener(task, demonstrations->channels, compiler);
    if (!whitener.ok()) return whitener.status();
    estimate = RunFit(lesson, *whitener, *adjoint, kkt, learnt);
  }
  if (replanner->cancelled()) return absl::CancelledError("cancelled");
  Review(lesson, std::move(estimate), learnt);
  learnt.history = Matrix::Map(history.data(), std::ssize(history) / learnt.weights.size(), learnt.weights.size());
  learnt.demonstrations = *std::move(demonstrations);
  learnt.solves = replanner->solves();
  learnt.seconds = stopwatch.Seconds() - (compiler.statistics().seconds - compiled_before);
  return learnt;
}

}  // namespace understudy::learning
