#include "cloning/arithmetic.h"

#include <cmath>
#include <cstring>

namespace understudy::cloning {
namespace {

// Every function is inlined into one that is compiled for the lanes' instructions.
template <int kLanes>
struct Wide {
  using Floats [[gnu::vector_size(kLanes * sizeof(float))]] = float;

  [[gnu::always_inline]] static void Load(const float* from, Floats& to) { std::memcpy(&to, from, sizeof(to)); }
  [[gnu::always_inline]] static void Store(const Floats& from, float* to) { std::memcpy(to, &from, sizeof(from)); }

  // Lambert's continued fraction, cut after 17. It is within 1e-5 of tanh.
  [[gnu::always_inline]] static void Tanh(Floats& x) {
    const Floats limit = Floats{} + 6.0F;
    x = x > limit ? limit : x;
    x = x < -limit ? -limit : x;
    const Floats s = x * x;
    x *= (34459425.0F + s * (4729725.0F + s * (135135.0F + s * (990.0F + s)))) /
         (34459425.0F + s * (16216200.0F + s * (945945.0F + s * (13860.0F + s * 45.0F))));
  }

  // The sums stay in registers for the whole depth.
  template <int kVectors>
  [[gnu::always_inline]] static void Tile(const Product& p, ptrdiff_t row, ptrdiff_t column) {
    Floats sums[kRowBlock][kVectors] = {};
    const float* a = p.a + row * p.a_row;
    const float* b = p.b + column;
    for (int k = 0; k < p.depth; ++k, a += p.a_step, b += p.columns) {
#pragma GCC unroll 4
      for (ptrdiff_t v = 0; v < kVectors; ++v) {
        Floats from_b;
        Load(b + v * kLanes, from_b);
#pragma GCC unroll 4
        for (int i = 0; i < kRowBlock; ++i) sums[i][v] += a[i * p.a_row] * from_b;
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kRowBlock; ++i) {
#pragma GCC unroll 4
      for (ptrdiff_t v = 0; v < kVectors; ++v) Finish(p, row + i, column + v * kLanes, sums[i][v]);
    }
  }

  [[gnu::always_inline]] static void Finish(const Product& p, ptrdiff_t row, ptrdiff_t column, Floats& sum) {
    const ptrdiff_t place = row * p.columns + column;
    Floats other;
    if (p.bias != nullptr) {
      Load(p.bias + column, other);
      sum += other;
    }
    if (p.finish == Product::Finish::kTanh) {
      Tanh(sum);
    } else if (p.finish == Product::Finish::kTimesSlope) {
      Load(p.activations + place, other);
      sum *= 1.0F - other * other;
    }
    Store(sum, p.c + place);
  }

  // One strip of b at a time, which then stays in the cache. Only 16 lanes come with the registers for four vectors.
  [[gnu::always_inline]] static void Multiply(const Product& product) {
    const Product p = product;  // A copy, which no store can change.
    for (int column = 0; column < p.columns;) {
      const int left = (p.columns - column) / kLanes;
      const int vectors = kLanes == 16 && left >= 4 ? 4 : (left >= 2 ? 2 : 1);
      for (int row = 0; row < p.rows; row += kRowBlock) {
        if (vectors == 4) {
          Tile<4>(p, row, column);
        } else {
          vectors == 2 ? Tile<2>(p, row, column) : Tile<1>(p, row, column);
        }
      }
      column += vectors * kLanes;
    }
  }

  [[gnu::always_inline]] static void AddRows(const float* matrix, int rows, int columns, float* sums) {
    for (int column = 0; column < columns; column += kLanes) {
      Floats sum = {};
      for (ptrdiff_t row = 0; row < rows; ++row) {
        Floats values;
        Load(matrix + row * columns + column, values);
        sum += values;
      }
      Store(sum, sums + column);
    }
  }

  [[gnu::always_inline]] static void Step(const Update& update) {
    const Update u = update;
#pragma clang loop vectorize(assume_safety) vectorize_width(kLanes)
    for (size_t i = 0; i < u.size; ++i) {
      const float gradient = u.gradient[i];
      u.first_moment[i] += (1 - Update::kFirstDecay) * (gradient - u.first_moment[i]);
      u.second_moment[i] += (1 - Update::kSecondDecay) * (gradient * gradient - u.second_moment[i]);
      u.weights[i] = u.shrink * u.weights[i] - u.rate * u.first_moment[i] / (std::sqrt(u.second_moment[i]) + 1e-9F);
      u.average[i] += u.blend * (u.weights[i] - u.average[i]);
    }
  }
};

// Each makes a copy of the inlined function for one set of instructions.
template <auto kFunction, class... Arguments>
void Anywhere(Arguments... arguments) {
  kFunction(arguments...);
}

#ifdef __x86_64__
template <auto kFunction, class... Arguments>
[[gnu::target("avx2,fma")]] void WithAvx2(Arguments... arguments) {
  kFunction(arguments...);
}

template <auto kFunction, class... Arguments>
[[gnu::target("avx512f")]] void WithAvx512(Arguments... arguments) {
  kFunction(arguments...);
}
#endif

}  // namespace

std::vector<Arithmetic> SupportedArithmetic() {
  std::vector<Arithmetic> supported;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    supported.push_back(
        {16, WithAvx512<Wide<16>::Multiply>, WithAvx512<Wide<16>::AddRows>, WithAvx512<Wide<16>::Step>});
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back({8, WithAvx2<Wide<8>::Multiply>, WithAvx2<Wide<8>::AddRows>, WithAvx2<Wide<8>::Step>});
  }
#endif
  supported.push_back({4, Anywhere<Wide<4>::Multiply>, Anywhere<Wide<4>::AddRows>, Anywhere<Wide<4>::Step>});
  return supported;
}

}  // namespace understudy::cloning
