// Imports synthetic files that the tests spell out.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "recording/import.h"

namespace understudy::recording {

inline constexpr double kDegree = std::numbers::pi / 180;

// States q (rad) and qd (rad/s), the control u (0 to 1) and the output torque.
const model::Plant& Joint();

absl::StatusOr<Imported> TryImport(const std::vector<Source>& files, const ImportOptions& options = {},
                                   const model::Plant* plant = nullptr);
// Of one file called "a.csv".
Imported Read(const std::string& text, const ImportOptions& options = {}, const model::Plant* plant = nullptr);
std::string Refusal(const std::string& text, const ImportOptions& options = {}, const model::Plant* plant = nullptr);

std::vector<std::string> Names(const Imported& imported);
const std::vector<double>& Values(const Imported& imported, const std::string& column);

// `heading`, then for each of the instants k / rate a row of the time and the signals' values.
std::string Sampled(const std::string& heading, int rows, double rate,
                    const std::vector<std::function<double(double)>>& signals);

inline auto Near(const std::vector<double>& expected, double tolerance = 1e-12) {
  return ::testing::Pointwise(::testing::NanSensitiveDoubleNear(tolerance), expected);
}

}  // namespace understudy::recording
