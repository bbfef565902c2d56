#pragma once

#include <boost/random/normal_distribution.hpp>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace understudy::simulation {

// Standard normal numbers that depend on nothing but the given keys. Starting a stream costs a few nanoseconds, so
// every roll-out can have its own, which the standard library's engines would make slower than the roll-out.
class NormalStream {
 public:
  NormalStream(std::initializer_list<uint64_t> keys = {}) {
    for (const uint64_t key : keys) bits_.state = bits_() ^ key;
    bits_.state = bits_();
  }

  double operator()() { return boost::random::normal_distribution<double>()(bits_); }
  double Uniform() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }  // From 0 up to 1.
  uint64_t Bits() { return bits_(); }

 private:
  // SplitMix64 (Steele, Lea and Flood, 2014).
  struct Engine {
    using result_type = uint64_t;
    static constexpr uint64_t min() { return 0; }
    static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }
    uint64_t operator()() {
      uint64_t z = state += 0x9e3779b97f4a7c15;
      z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
      z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
      return z ^ (z >> 31);
    }
    uint64_t state = 0;
  };

  Engine bits_;
};

}  // namespace understudy::simulation
