// The single-precision arithmetic of training, compiled for each width of vector that a CPU may have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace understudy::cloning {

// A product's rows and columns are multiples of these.
inline constexpr int kRowBlock = 4;
inline constexpr int kColumnBlock = 16;

// c = finish(bias + a b), where b and c are dense and row-major.
struct Product {
  enum class Finish : uint8_t {
    kNothing,
    kTanh,
    kTimesSlope,  // Multiplies by 1 - h^2, for h in `activations`, which is shaped like c.
  };

  int rows = 0;
  int columns = 0;
  int depth = 0;
  const float* a = nullptr;  // Its entry (i, k) is a[i * a_row + k * a_step], so it may be a transpose.
  ptrdiff_t a_row = 0;
  ptrdiff_t a_step = 1;
  const float* b = nullptr;
  const float* bias = nullptr;  // One row, or null.
  float* c = nullptr;
  Finish finish = Finish::kNothing;
  const float* activations = nullptr;
};

// One step of Adam with decoupled weight decay (Loshchilov and Hutter, 2019), and of a moving average of its weights.
struct Update {
  static constexpr float kFirstDecay = 0.9F;
  static constexpr float kSecondDecay = 0.999F;

  size_t size = 0;
  const float* gradient = nullptr;
  float* first_moment = nullptr;
  float* second_moment = nullptr;
  float* weights = nullptr;
  float* average = nullptr;
  float rate = 0;  // With the corrections of both moments' bias.
  float shrink = 1;
  float blend = 1;  // The new weights' share in the average.
};

struct Arithmetic {
  int lanes = 0;
  void (*multiply)(const Product& product) = nullptr;
  void (*add_rows)(const float* matrix, int rows, int columns, float* sums) = nullptr;
  void (*update)(const Update& update) = nullptr;
};

// All that this CPU can run, the fastest first. They agree to rounding.
std::vector<Arithmetic> SupportedArithmetic();

}  // namespace understudy::cloning
