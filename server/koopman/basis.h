// The functions of the state and control among which a Koopman model's terms are chosen.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "model/plant.h"
#include "symbolic/tape.h"

namespace understudy::koopman {

// The observables are 1, the states, the sine and cosine of each angle, the products of two of those, and the user's
// own. The basis holds each alone and times each control. Products are left out as far as kMostTerms demands.
class Basis {
 public:
  static constexpr size_t kMostTerms = 2500;
  static constexpr size_t kMostOwn = 100;

  // `angles` are states besides those in radians. One of `own` that uses a control is not multiplied by the controls.
  static absl::StatusOr<Basis> Create(const model::Plant& plant, std::span<const std::string> angles,
                                      std::span<const std::string> own);

  int size() const { return static_cast<int>(terms_.size()); }
  std::string Text(int term) const;  // As an expression; empty for the constant.
  int Factors(int term) const;
  bool is_angle(int state) const { return angles_[state]; }

  bool is_signal(int term) const;  // Whether it is a state or a control alone.

  // A point holds the states and then the controls.
  std::vector<double> FactorsAt(std::span<const double> point) const;
  double Value(int term, std::span<const double> factors) const {
    return factors[terms_[term][0]] * factors[terms_[term][1]] * factors[terms_[term][2]];
  }
  void Evaluate(std::span<const double> point, std::span<double> values) const;

 private:
  using Term = std::array<int, 3>;  // Indices of factors, where 0 is the number 1. The last is the control.

  void AddTerms(const std::vector<Term>& observables, bool with_controls);

  int controls_ = 0;  // They are the factors from 1 on.
  std::vector<bool> angles_;
  std::vector<std::string> factors_;
  std::vector<double> parameters_;
  std::optional<symbolic::Tape> tape_;
  std::vector<Term> terms_;
};

}  // namespace understudy::koopman
