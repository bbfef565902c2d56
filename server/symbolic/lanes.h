// Memory as compiled kernels see it: each slot holds one double for each SIMD lane.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace understudy::symbolic {

inline constexpr int kMaxLanes = 8;

// `rows` buffers of `slots` slots, such as one buffer for each time step. Starts as zeros.
class LaneArray {
 public:
  LaneArray(int lanes, size_t slots, size_t rows = 1)
      : lanes_(lanes),
        stride_(slots * lanes),
        rows_(rows),
        data_(new(kAlignment) double[rows * stride_]()) {}  // NOLINT(cppcoreguidelines-owning-memory)

  int slots() const { return static_cast<int>(stride_ / lanes_); }

  double* row(size_t index = 0) const { return data_.get() + (index * stride_); }
  double& at(size_t slot, int lane) const { return data_[(slot * lanes_) + lane]; }
  double& at(size_t index, size_t slot, int lane) const { return row(index)[(slot * lanes_) + lane]; }

  void Clear() const { std::fill_n(data_.get(), rows_ * stride_, 0.0); }
  void Broadcast(size_t index, size_t slot, double value) const { std::fill_n(&at(index, slot, 0), lanes_, value); }

  // Move consecutive slots of one lane to and from plain memory.
  void Set(size_t index, size_t first_slot, int lane, std::span<const double> values) const {
    for (size_t i = 0; i < values.size(); ++i) at(index, first_slot + i, lane) = values[i];
  }
  void Get(size_t index, size_t first_slot, int lane, std::span<double> values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = at(index, first_slot + i, lane);
  }

  // Whether any lane of a slot that holds a condition is set.
  bool Any(size_t slot) const {
    uint64_t bits = 0;
    for (int lane = 0; lane < lanes_; lane += 2)
      bits |= std::bit_cast<uint64_t>(at(slot, lane)) | std::bit_cast<uint64_t>(at(slot, lane + 1));
    return bits != 0;
  }

  void CopyLane(int from, int to) const {
    for (size_t slot = 0; slot < rows_ * slots(); ++slot) at(slot, to) = at(slot, from);
  }

 private:
  static constexpr std::align_val_t kAlignment{kMaxLanes * sizeof(double)};
  struct Free {
    void operator()(double* data) const { ::operator delete[](data, kAlignment); }
  };

  size_t lanes_;
  size_t stride_;
  size_t rows_;
  std::unique_ptr<double[], Free> data_;  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace understudy::symbolic
