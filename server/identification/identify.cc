#include "identification/identify.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/names.h"
#include "identification/covariance.h"
#include "identification/dense.h"
#include "identification/driven.h"
#include "identification/kernels.h"
#include "identification/unseen.h"

namespace understudy::identification {
namespace {

constexpr double kStages = 4;
constexpr double kWorthNaming = 0.01;     // A parameter's relative change along an unseen direction.
constexpr double kWorthKeeping = 1e-6;    // The same along a statistical doubt.
constexpr double kRefutingEvidence = 10;  // Against each held value.

bool Has(std::span<const int> indices, int index) { return std::ranges::count(indices, index) > 0; }

std::vector<int> Without(std::vector<int> indices, std::span<const int> unwanted) {
  std::erase_if(indices, [&](int index) { return Has(unwanted, index); });
  return indices;
}

Vector GuessOf(const model::Plant& plant, const Options& options) {
  Vector guess(plant.parameters.size());
  for (int i = 0; i < guess.size(); ++i) guess[i] = plant.parameters[i].value;
  for (const auto& [name, value] : options.values) guess[IndexOf(plant.parameters, name)] = value;
  return guess;
}

class Identifier {
 public:
  Identifier(const model::Plant& plant, const Observations& observations, const Options& options, Shooter& shooter)
      : plant_(plant),
        observations_(observations),
        options_(options),
        shooter_(shooter),
        guess_(GuessOf(plant, options)) {
    for (const std::string& name : options.measured) measured_.push_back(IndexOf(plant.parameters, name));
    for (const std::string& name : options.fit) {
      const int index = IndexOf(plant.parameters, name);
      const Bounds bounds = options.bounds.contains(name) ? options.bounds.at(name) : Bounds();
      guess_[index] = std::clamp(guess_[index], bounds.min, bounds.max);
      unknowns_.push_back({index, UnitFor(guess_[index]), bounds.min, bounds.max});
    }
    if (options.integrator) integration_ = Integration{*options.integrator};
    sizes_ = guess_.cwiseAbs();
  }

  absl::StatusOr<Identification> Run() {
    shooter_.Announce({0, kStages, "fitting"});
    SizeZeroGuesses();
    Fitter fitter(shooter_, observations_, unknowns_);
    fit_ = fitter.From(guess_, integration_);
    if (!fit_.finite) {
      return BadInput({},
                      "the plant cannot be simulated along the recordings from its starting values: the result is "
                      "not finite. Check for a division by zero or the root of a negative number, and start nearer "
                      "the truth");
    }
    if (!integration_) fit_ = fitter.TryCoarseSteps(std::move(fit_));
    if (std::isinf(fit_.estimate.integration.step)) integration_ = fit_.estimate.integration;

    shooter_.Announce({1, kStages, "checking what the data can tell apart"});
    HoldUnseen();
    Describe();
    AddAmbiguities();
    shooter_.Announce({2, kStages, "estimating errors"});
    AddStatisticalDoubts();
    KeepEarlierDoubts();
    shooter_.Announce({3, kStages, "predicting"});
    AddPredictions();
    return std::move(result_);
  }

 private:
  Vector Sizes() const { return sizes_.cwiseMax(fit_.estimate.parameters.cwiseAbs()); }

  std::vector<Unknown> Free() const {
    std::vector<Unknown> free = unknowns_;
    std::erase_if(free, [&](const Unknown& unknown) { return Has(held_, unknown.parameter); });
    return free;
  }

  // Zero says nothing of a parameter's size, so take the change that would move the signals by their first noise.
  void SizeZeroGuesses() {
    if (std::ranges::count(unknowns_, 0.0, &Unknown::unit) == 0) return;
    const Fit first = Fitter(shooter_, observations_, {}).Prepare(guess_, integration_);
    const Residuals residuals = shooter_.Linearise(observations_, first.estimate, ParametersOf(unknowns_));
    for (int i = 0; i < unknowns_.size(); ++i) {
      if (unknowns_[i].unit > 0) continue;
      const int column = static_cast<int>(plant_.states.size()) + i;
      double information = 0;
      for (const Matrix& gram : residuals.grams) information += gram(column, column);
      unknowns_[i].unit = sizes_[unknowns_[i].parameter] = information > 0 ? std::sqrt(first.samples / information) : 1;
    }
  }

  // Puts one parameter of each unseen direction back at its guess and fits the rest again, so that none has wandered.
  // If the data refute those guesses, the parameters are held where the first fit left them.
  void HoldUnseen() {
    held_ = UnseenDirections(shooter_, plant_, observations_, fit_, Sizes()).Pivots(ParametersOf(unknowns_));
    if (held_.empty()) return;
    Fitter fitter(shooter_, observations_, Free());
    Fit again = fitter.From(guess_, integration_);
    const bool as_good = again.misfit < 1e3 * kExactShare ||
                         fit_.EvidenceOver(again) < kRefutingEvidence * static_cast<double>(held_.size());
    if (!again.finite || !as_good) again = fitter.From(fit_.estimate.parameters, integration_);
    if (again.finite) fit_ = std::move(again);
  }

  void Describe() {
    const Estimate& estimate = fit_.estimate;
    result_ = {.converged = fit_.converged,
               .plant = plant_,
               .channels = observations_.channels,
               .noise = estimate.noise,
               .integrator = estimate.integration.integrator,
               .substeps = estimate.integration.Substeps(observations_.interval),
               .trials = static_cast<int>(observations_.records.size()),
               .segments = static_cast<int>(estimate.segments.size())};
    result_.plant.uncertainty.clear();
    for (int i = 0; i < guess_.size(); ++i) result_.plant.parameters[i].value = estimate.parameters[i];
    for (const Segment& segment : estimate.segments) {
      result_.segment_seconds = std::max(result_.segment_seconds, Duration(observations_, segment));
    }
    for (const auto& [index, unit, min, max] : unknowns_) {
      const double value = estimate.parameters[index];
      FittedParameter& parameter = result_.parameters.emplace_back(plant_.parameters[index].name, guess_[index], value);
      if (value == min || value == max) parameter.standing = Standing::kAtBound;
      if (Has(held_, index)) parameter.standing = Standing::kHeld;
    }
  }

  // First those among the fitted parameters. Then those which open up if the others are guesses too, and which matter
  // because they change an output: there the fit has silently taken its scale from a guess.
  void AddAmbiguities() {
    UnseenDirections unseen(shooter_, plant_, observations_, fit_, Sizes());
    std::vector<int> suspects = ParametersOf(Free());
    for (const int pivot : held_) Add(pivot, unseen.Follow(pivot, suspects), true);

    for (int i = 0; i < guess_.size(); ++i) {
      if (guess_[i] != 0 && !Has(suspects, i) && !Has(held_, i) && !Has(measured_, i)) suspects.push_back(i);
    }
    result_.examined_all = suspects.size() <= kMaxFitted;
    suspects.resize(std::min(suspects.size(), kMaxFitted));
    if (suspects.size() == Free().size() ||
        observations_.channels.size() == plant_.states.size() + plant_.outputs.size()) {
      return;
    }
    suspects = unseen.Felt(suspects);
    const std::vector<int> pivots = unseen.Pivots(suspects);
    for (const int pivot : pivots) {
      Shift shift = unseen.Follow(pivot, Without(suspects, pivots));
      if (!shift.changes.empty()) Add(pivot, std::move(shift), false);
    }
  }

  void Add(int pivot, Shift shift, bool held) {
    Ambiguity ambiguity{.measure = plant_.parameters[pivot].name, .changes = std::move(shift.changes), .held = held};
    const Vector sizes = Sizes();
    for (const auto& [index, value] : shift.doubt.values) {
      const double change = std::abs(value - fit_.estimate.parameters[index]);
      const bool tied = index != pivot && change > kWorthNaming * sizes[index];
      if (tied) ambiguity.with.push_back(plant_.parameters[index].name);
      if (!held) continue;
      FittedParameter& parameter = Reported(index);
      parameter.standard_error = std::hypot(parameter.standard_error, change);
      if (tied) parameter.standing = Standing::kTied;
    }
    result_.ambiguities.push_back(std::move(ambiguity));
    result_.plant.uncertainty.push_back(std::move(shift.doubt));
  }

  FittedParameter& Reported(int index) {
    return result_.parameters[std::ranges::find(unknowns_, index, &Unknown::parameter) - unknowns_.begin()];
  }

  // The principal axes of the covariance, in relative terms, the longest first.
  void AddStatisticalDoubts() {
    const std::vector<int> free = ParametersOf(Free());
    const Matrix root = CovarianceRoot(shooter_, observations_, fit_, free);
    for (int i = 0; i < free.size(); ++i) {
      double& error = Reported(free[i]).standard_error;
      error = std::hypot(error, root.row(i).norm());
    }
    result_.converged = result_.converged && root.allFinite();
    const Vector sizes = Sizes()(free);
    const Matrix relative = sizes.cwiseInverse().asDiagonal() * root;
    const Spectrum axes = Decompose(relative * relative.transpose());
    for (int axis = static_cast<int>(free.size()) - 1; axis >= 0; --axis) {
      Vector shift = std::sqrt(axes.values[axis]) * axes.vectors.col(axis);
      if (shift.dot(fit_.estimate.parameters(free).cwiseQuotient(sizes)) < 0) shift = -shift;  // Away from zero.
      model::Doubt doubt;
      for (int i = 0; i < free.size(); ++i) {
        if (std::abs(shift[i]) > kWorthKeeping) {
          doubt.values.emplace_back(free[i], fit_.estimate.parameters[free[i]] + (shift[i] * sizes[i]));
        }
      }
      if (!doubt.values.empty()) result_.plant.uncertainty.push_back(std::move(doubt));
    }
  }

  // Those about parameters of which this identification says nothing.
  void KeepEarlierDoubts() {
    std::set<int> settled(measured_.begin(), measured_.end());
    for (const Unknown& unknown : unknowns_) settled.insert(unknown.parameter);
    std::vector<model::Doubt>& doubts = result_.plant.uncertainty;
    for (const model::Doubt& doubt : doubts) {
      for (const auto& [index, value] : doubt.values) settled.insert(index);
    }
    for (const model::Doubt& doubt : plant_.uncertainty) {
      if (std::ranges::none_of(doubt.values, [&](const auto& shifted) { return settled.contains(shifted.first); })) {
        doubts.push_back(doubt);
      }
    }
  }

  void AddPredictions() {
    if (const std::optional<Split> split = HoldOut(observations_, options_.hold_out)) {
      Vector start = guess_;
      start(held_) = fit_.estimate.parameters(held_);
      const Fit blind = Fitter(shooter_, split->kept, Free()).From(start, integration_);
      result_.held_out = blind.finite;
      if (blind.finite) result_.predictions = Predict(shooter_, split->held_out, blind);
    }
    if (!result_.held_out) result_.predictions = Predict(shooter_, observations_, fit_);
  }

  const model::Plant& plant_;
  const Observations& observations_;
  const Options& options_;
  Shooter& shooter_;
  Vector guess_;
  Vector sizes_;  // Of the guesses.
  std::vector<Unknown> unknowns_;
  std::vector<int> measured_;
  std::vector<int> held_;
  std::optional<Integration> integration_;
  Fit fit_;
  Identification result_;
};

}  // namespace

absl::StatusOr<Identification> Identify(const model::Plant& plant, std::span<const recording::PlantTrial> trials,
                                        const Options& options, symbolic::Compiler& compiler,
                                        const Observer& observer) {
  if (absl::Status status = Validate(options, plant); !status.ok()) return status;
  absl::StatusOr<Observations> observations = Observe(plant, trials);
  if (!observations.ok()) return observations.status();
  const size_t needed = (observations->records.size() * plant.states.size()) + options.fit.size();
  if (const double samples = observations->Counts().sum(); samples <= static_cast<double>(needed)) {
    return BadInput({}, fmt::format("the recordings hold {} samples, but it takes more than {} to find the parameters "
                                    "and each trial's start",
                                    samples, needed));
  }
  const absl::Status cancelled = absl::CancelledError("identification was cancelled");
  if (observer && !observer({0, kStages, "compiling"})) return cancelled;
  auto program = CompileShooting(plant, observations->channels, compiler);
  if (!program.ok()) return program.status();
  Shooter shooter(*std::move(program), observer);
  GuessDrivenStates(shooter, plant, GuessOf(plant, options), *observations);
  absl::StatusOr<Identification> result = Identifier(plant, *observations, options, shooter).Run();
  return shooter.cancelled() ? cancelled : result;
}

}  // namespace understudy::identification
