#include "symbolic/parser.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "model/seeded.h"
#include "support/files.h"
#include "symbolic/traverse.h"

namespace understudy::symbolic {
namespace {

using ::testing::HasSubstr;

constexpr double kX = 0.7;
constexpr double kSpeed = -1.3;

// Parsed with the names as variables, and evaluated afterwards.
absl::StatusOr<double> Value(std::string_view text) {
  Graph graph;
  const Exprs variables = graph.Variables(2);
  const absl::StatusOr<Expr> parsed = ParseExpression(text, {{"x", variables[0]}, {"speed", variables[1]}});
  if (!parsed.ok()) return parsed.status();
  return Substitute({&*parsed, 1}, variables, Exprs{kX, kSpeed})[0].value();
}

std::string Error(std::string_view text) { return std::string(Value(text).status().message()); }

std::string Repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST(Parser, AgreesWithTheCompilersArithmetic) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"1 + 2*3", 7},
      {"1 - 2 - 3", -4},
      {"8/4/2", 1},
      {"2^3^2", 512},
      {"-x^2", -(kX * kX)},
      {"2^-1*4", 2},
      {"x**2", kX * kX},
      {"2*-x", -2 * kX},
      {"+x - -x", 2 * kX},
      {" ( x\n+ 1 )\t* 2 ", 2 * (kX + 1)},
      {".5 + 5. + 1e-3 + 1E+2", 105.501},
      {"010", 10},
      {"pi/2", std::numbers::pi / 2},
      {"x^speed", std::pow(kX, kSpeed)},
      {"sin (x) + cos(x) * tan(x)", 2 * std::sin(kX)},
      {"asin(x) - acos(x) + atan(x)", std::asin(kX) - std::acos(kX) + std::atan(kX)},
      {"atan2(x, speed)", std::atan2(kX, kSpeed)},
      {"tanh(x) / exp(x)", std::tanh(kX) / std::exp(kX)},
      {"log(x) * sqrt(abs(speed))", std::log(kX) * std::sqrt(-kSpeed)},
      {"min(x, 0, speed)", kSpeed},
      {"max(0,5)", 5},
      {"−2 × x · 1e−1 – 1", -0.2 * kX - 1}};
  for (const auto& [text, expected] : cases) EXPECT_NEAR(testing::Unwrap(Value(text)), expected, 1e-13) << text;
}

TEST(Parser, NamesTheCauseAndTheColumn) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "missing number or name at column 1"},
      {"x + ", "missing number or name at column 5"},
      {"(x + 1", "missing ')' at column 7"},
      {"x + 1)", "unexpected \")\" at column 6"},
      {"x + * 2", "unexpected \"*\" at column 5"},
      {"2x", "missing operator at column 2"},
      {"2 (x)", "missing operator at column 3"},
      {"0,5 * x", "comma in a number at column 2"},
      {"−x²", "unexpected \"²\" at column 3"},
      {"x \x1b", "unexpected \"\\x1b\" at column 3"},
      {"1 + sped", "unknown name 'sped' at column 5; did you mean 'speed'?"},
      {"PI", "did you mean 'pi'?"},
      {"2*sqr(x)", "unknown function 'sqr' at column 3; did you mean 'sqrt'?"},
      {"ln(x)", "did you mean 'log'?"},
      {"speed(x + 1)", "a product needs its *"},
      {"sin(x, 1)", "'sin' at column 1 takes 1 argument, not 2"},
      {"max(x)", "takes 2 or more arguments, not 1"},
      {"x / (1 - 1)", "division by zero at column 3"},
      {"x + sqrt(-1)", "at column 5 is not a finite number"},
      {"1e999", "is not a finite number"}};
  for (const auto& [text, expected] : cases) EXPECT_THAT(Error(text), HasSubstr(expected)) << text;
}

TEST(Parser, BoundsDepthAndLengthButTakesLongSums) {
  const auto nested = [](int depth) { return Repeated("(", depth) + "x" + Repeated(")", depth); };
  EXPECT_EQ(testing::Unwrap(Value(nested(kMaxExpressionDepth))), kX);
  EXPECT_THAT(Error(nested(kMaxExpressionDepth + 1)), HasSubstr("nested deeper than the limit"));
  for (const char* opening : {"(", "-", "+", "x^", "sin(", "max(1,"}) {
    EXPECT_THAT(Error(Repeated(opening, 50'000) + "x"), HasSubstr("nested deeper than the limit")) << opening;
  }
  EXPECT_NEAR(testing::Unwrap(Value(Repeated("x + ", 99'999) + "x")), 1e5 * kX, 1e-5);
  EXPECT_THAT(Error(Repeated("x + ", 200'000) + "x"), HasSubstr("longer than the limit"));
}

// A random expression with as few parentheses as its precedence needs, and its value.
struct Sample {
  std::string text;
  double value;
  int binding;  // 0 for a sum, 1 for a product, 2 for a sign, 3 for a power, 4 for an atom.

  std::string At(int least) const { return binding < least ? "(" + text + ")" : text; }
};

Sample Draw(int depth) {  // NOLINT(misc-no-recursion)
  const int kind = testing::Below(depth == 0 ? 3 : 10);
  const int number = 1 + testing::Below(9);
  if (kind < 3)
    return std::array<Sample, 3>{{{"x", kX, 4}, {"speed", kSpeed, 4}, {std::to_string(number), 1.0 * number, 4}}}[kind];
  const Sample a = Draw(depth - 1);
  if (kind == 3) return {"-" + a.At(2), -a.value, 2};
  if (kind == 4) return {a.At(4) + "^2", a.value * a.value, 3};
  if (kind == 5) return {"tanh(" + a.text + ")", std::tanh(a.value), 4};
  const Sample b = Draw(depth - 1);
  if (kind == 6) return {a.text + " + " + b.At(1), a.value + b.value, 0};
  if (kind == 7) return {a.text + "-" + b.At(1), a.value - b.value, 0};
  if (kind == 8 || std::abs(b.value) < 0.1) return {a.At(1) + "*" + b.At(2), a.value * b.value, 1};
  return {a.At(1) + " / " + b.At(2), a.value / b.value, 1};
}

TEST(Parser, ReadsRandomTreesBack) {
  testing::CheckProperty([] {
    const Sample sample = Draw(4);
    RC_LOG() << sample.text;
    RC_ASSERT(std::abs(testing::Unwrap(Value(sample.text)) - sample.value) <= 1e-9 * (1 + std::abs(sample.value)));
  });
}

TEST(Parser, GivesAValueOrAColumnForAnyText) {
  const std::vector<std::string> parts = {"x", "1", ".", "e",   "(",    ")", ",",    "-",   "*",
                                          "^", "/", " ", "min", "sin(", "−", "\xe2", {'\0'}};
  testing::CheckProperty([&] {
    std::string text;
    for (int count = testing::Below(10); count > 0; --count) text += parts[testing::Below(std::ssize(parts))];
    RC_ASSERT(Value(text).ok() || Error(text).find(" at column ") != std::string::npos);
  });
}

}  // namespace
}  // namespace understudy::symbolic
