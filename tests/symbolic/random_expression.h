#pragma once

#include <random>

#include "symbolic/expr.h"

namespace understudy::testing {

// Uses every function of the language, always within its domain and with bounded values, and shares subexpressions.
inline symbolic::Exprs RandomExpressions(const symbolic::Exprs& leaves, int count, std::mt19937& random) {
  using symbolic::Expr;
  using symbolic::Op;
  symbolic::Exprs pool = leaves;
  for (int i = 0; i < 12 * count; ++i) {
    const Expr a = pool[random() % pool.size()];
    const Expr b = pool[random() % pool.size()] + 0.1 * static_cast<double>(1 + random() % 7);
    const Expr unit = Apply(Op::kTanh, a) * 0.9;
    const Expr positive = 1 + b * b;
    const std::array options = {a + b,
                                a - b,
                                unit * b,
                                a / positive,
                                -a,
                                Sqrt(positive),
                                Abs(a - 0.123),
                                Sin(a),
                                Cos(b),
                                Sin(a) * Cos(a),
                                Apply(Op::kTan, unit),
                                Apply(Op::kAsin, unit),
                                Apply(Op::kAcos, unit),
                                Apply(Op::kAtan, a),
                                Exp(unit),
                                Log(positive),
                                Pow(positive, unit),
                                Pow(unit, 3),
                                Pow(positive, -1.5),
                                Pow(positive, 0.3),
                                Apply(Op::kAtan2, a, positive),
                                Min(a, b),
                                Max(a, b)};
    pool.push_back(options[random() % options.size()]);
  }
  return {pool.end() - count, pool.end()};
}

inline std::vector<double> RandomPoint(size_t size, std::mt19937& random) {
  std::vector<double> point(size);
  for (double& value : point) value = std::uniform_real_distribution(-2.0, 2.0)(random);
  return point;
}

}  // namespace understudy::testing
