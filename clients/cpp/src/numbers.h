#pragma once

#include <google/protobuf/repeated_field.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace understudy::client {

using Clock = std::chrono::steady_clock;

// Seconds. A step that falls on a row's time must get that row, however the two were rounded.
inline constexpr double kTimeRounding = 1e-9;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline Clock::duration Duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// Whether there are `count` of them, and all are finite.
template <class Numbers>
bool IsFinite(const Numbers& values, size_t count) {
  return static_cast<size_t>(values.size()) == count &&
         std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

// The difference between -pi and pi if `index` is among `periodic`, and otherwise as it is.
inline double Wrapped(double difference, const google::protobuf::RepeatedField<int32_t>& periodic, size_t index) {
  const bool wraps = std::count(periodic.begin(), periodic.end(), static_cast<int32_t>(index)) > 0;
  return wraps ? std::remainder(difference, 2 * M_PI) : difference;
}

inline void Set(google::protobuf::RepeatedField<double>* field, const std::vector<double>& values) {
  field->Assign(values.begin(), values.end());
}

}  // namespace understudy::client
