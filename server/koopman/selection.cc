#include "koopman/selection.h"

#include <algorithm>
#include <cmath>

#include "base/least_squares.h"

namespace understudy::koopman {
namespace {

constexpr size_t kMostChosen = 30;
// A residual below this share of the target counts as none, so that exact data do not fit their own rounding.
constexpr double kNegligible = 1e-6;
// A term that the chosen ones reproduce but for this share would only make their coefficients wild.
constexpr double kDependent = 1e-6;

struct Choice {
  std::vector<int> terms;
  double score = 0;
};

class Selector {
 public:
  Selector(const Regression& regression, const Vector& prices) : regression_(regression), prices_(prices) {}

  // The better of these terms alone and with the best one more.
  Choice Extend(std::vector<int> terms) const {
    const Matrix& gram = regression_.gram;
    Matrix directions(terms.size(), gram.cols());  // Every term's part along each orthonormalised chosen one.
    Vector left = regression_.moments;
    Vector sizes = gram.diagonal();
    double residual = regression_.total;
    double price = 0;
    for (int i = 0; i < terms.size(); ++i) {
      const int term = terms[i];
      const double size = std::sqrt(sizes[term]);
      directions.row(i) = (gram.row(term) - directions.col(term).head(i).transpose() * directions.topRows(i)) / size;
      const double along = left[term] / size;
      left -= along * directions.row(i).transpose();
      sizes -= directions.row(i).cwiseAbs2().transpose();
      residual -= along * along;
      price += prices_[term];
    }
    double best = Misfit(residual) + price;
    int added = -1;
    for (int term = 0; term < gram.cols() && terms.size() < kMostChosen; ++term) {
      if (!(sizes[term] > kDependent * gram(term, term))) continue;
      const double score = Misfit(residual - (left[term] * left[term] / sizes[term])) + price + prices_[term];
      if (score < best) best = score, added = term;
    }
    if (added >= 0) terms.push_back(added);
    return {std::move(terms), best};
  }

 private:
  double Misfit(double residual) const {
    return regression_.rows * std::log(std::max(residual, 0.0) + (kNegligible * regression_.total));
  }

  const Regression& regression_;
  const Vector& prices_;
};

}  // namespace

Selection Select(const Regression& regression, const Vector& prices) {
  if (!(regression.total > 0)) return {};
  const Selector selector(regression, prices);
  Choice chosen = selector.Extend({});
  for (bool improved = true; improved;) {
    improved = false;
    const auto consider = [&](std::vector<int> terms) {
      Choice other = selector.Extend(std::move(terms));
      if (other.score < chosen.score - 1e-3) chosen = std::move(other), improved = true;
    };
    consider(chosen.terms);
    // Dropping two at once lets one right term replace two that imitate it together.
    for (int i = 0; i < chosen.terms.size(); ++i) {
      for (int j = i; j < chosen.terms.size(); ++j) {
        std::vector<int> rest = chosen.terms;
        std::erase_if(rest, [&](int term) { return term == chosen.terms[i] || term == chosen.terms[j]; });
        consider(std::move(rest));
      }
    }
  }
  std::ranges::sort(chosen.terms);
  return {chosen.terms, SolvePositive(regression.gram(chosen.terms, chosen.terms), regression.moments(chosen.terms))};
}

}  // namespace understudy::koopman
