#include "koopman/generator.h"

#include <cmath>
#include <functional>

#include "base/least_squares.h"

namespace understudy::koopman {
namespace {

constexpr int kBlockRows = 256;
// A term's price, in logarithms of the rows: Schwarz's criterion asks for 1, which over hundreds of candidates admits
// chance terms. One in a position would give the plant a false slope, and so no place to rest.
constexpr double kPrice = 3;
constexpr double kPricePerFactor = 0.5;
constexpr double kOutlier = 8;  // Root mean square residuals.
// A rate is exactly another state if the difference is under this share of its square, as it is for a velocity.
constexpr double kSame = 5e-3;
// Residuals are summed over this many steps, which cancels measurement noise and shows errors that persist.
constexpr int kNoiseSteps = 10;

struct Step {
  double seconds = 0;
  Vector start;  // Points.
  Vector middle;
  Vector rate;
};

void ForEachStep(std::span<const Stretch> data, int states, const std::function<void(Step&)>& visit) {
  Step step;
  for (const Stretch& stretch : data) {
    for (Eigen::Index row = 0; row + 1 < stretch.times.size(); ++row) {
      step.seconds = stretch.times[row + 1] - stretch.times[row];
      step.middle = step.start = stretch.points.row(row);
      step.rate = (stretch.points.row(row + 1) - stretch.points.row(row)).head(states) / step.seconds;
      step.middle.head(states) += step.seconds / 2 * step.rate;
      visit(step);
    }
  }
}

// Of the basis and the rates side by side.
class Products {
 public:
  Products(const Basis& basis, int states)
      : basis_(basis), block_(kBlockRows, basis.size() + states), sum_(Matrix::Zero(block_.cols(), block_.cols())) {}

  void Add(const Step& step) {
    basis_.Evaluate(SpanOf(step.middle), RowOf(block_, filled_));
    block_.row(filled_).tail(step.rate.size()) = step.rate;
    if (!block_.row(filled_).allFinite()) return;
    ++rows_;
    if (++filled_ == kBlockRows) Flush();
  }

  Matrix Finish() {
    Flush();
    return sum_.selfadjointView<Eigen::Lower>();
  }
  double rows() const { return rows_; }

 private:
  void Flush() {
    if (filled_ > 0) sum_.selfadjointView<Eigen::Lower>().rankUpdate(block_.topRows(filled_).transpose());
    filled_ = 0;
  }

  const Basis& basis_;
  Matrix block_;
  Matrix sum_;
  int filled_ = 0;
  double rows_ = 0;
};

Selection SelectRate(const Basis& basis, const Regression& regression) {
  Vector prices(basis.size());
  for (int term = 0; term < basis.size(); ++term) {
    const double difference = regression.total - (2 * regression.moments[term]) + regression.gram(term, term);
    if (basis.is_signal(term) && difference < kSame * regression.total) return {{term}, Vector::Ones(1)};
    prices[term] = (kPrice + (kPricePerFactor * basis.Factors(term))) * std::log(regression.rows);
  }
  return Select(regression, prices);
}

}  // namespace

Vector Generator::Rates(const Basis& basis, std::span<const double> point) const {
  const std::vector<double> factors = basis.FactorsAt(point);
  Vector result = Vector::Zero(std::ssize(rates));
  for (int i = 0; i < result.size(); ++i) {
    for (int k = 0; k < rates[i].terms.size(); ++k) {
      result[i] += rates[i].coefficients[k] * basis.Value(rates[i].terms[k], factors);
    }
  }
  return result;
}

Generator FitGenerator(const Basis& basis, std::span<const Stretch> data, int states, const Generator* first,
                       Middle middle) {
  const auto residual = [&](const Generator& fit, const Step& step) -> Vector {
    return step.rate - fit.Rates(basis, SpanOf(step.middle));
  };
  Vector usual = Vector::Zero(states);
  if (first != nullptr) {
    double steps = 0;
    ForEachStep(data, states, [&](Step& step) { usual += residual(*first, step).cwiseAbs2(), ++steps; });
    usual = (usual / steps).cwiseSqrt();
  }
  const auto for_each_usual = [&](const std::function<void(const Step&)>& visit) {
    int outliers = 0;
    ForEachStep(data, states, [&](Step& step) {
      if (first != nullptr && (residual(*first, step).cwiseAbs().array() > kOutlier * usual.array()).any()) {
        ++outliers;
        return;
      }
      if (middle == Middle::kPredicted) {
        step.middle.head(states) = step.start.head(states) + step.seconds / 2 * first->Rates(basis, SpanOf(step.start));
      }
      visit(step);
    });
    return outliers;
  };

  Generator fit;
  Products products(basis, states);
  fit.outliers = for_each_usual([&](const Step& step) { products.Add(step); });
  const Matrix sums = products.Finish();
  const Matrix gram = sums.topLeftCorner(basis.size(), basis.size());
  for (int i = basis.size(); i < sums.rows(); ++i) {
    fit.rates.push_back(SelectRate(basis, {gram, sums.row(i).head(basis.size()), sums(i, i), products.rows()}));
  }

  Matrix covariance = Matrix::Zero(states, states);
  Vector drift = Vector::Zero(states);
  double seconds = 0;
  int steps = 0;
  for_each_usual([&](const Step& step) {
    drift += step.seconds * residual(fit, step);
    seconds += step.seconds;
    if (++steps % kNoiseSteps != 0) return;
    covariance += drift * drift.transpose();
    drift.setZero();
  });
  covariance.diagonal() = (1 + 1e-9) * covariance.diagonal().array() + 1e-30;
  fit.noise = Cholesky(covariance / seconds);
  return fit;
}

}  // namespace understudy::koopman
