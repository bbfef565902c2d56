#pragma once

#include <span>
#include <vector>

namespace understudy::cloning {

// What a network is to learn: for each sample, its inputs, the outputs that it should give, and how much that counts.
class Samples {
 public:
  Samples(size_t inputs, size_t outputs) : inputs_(inputs), outputs_(outputs) {}

  void Add(std::span<const double> inputs, std::span<const double> outputs, double weight = 1) {
    values_.insert(values_.end(), inputs.begin(), inputs.end());
    values_.insert(values_.end(), outputs.begin(), outputs.end());
    values_.push_back(static_cast<float>(weight));
  }
  void Add(const Samples& more) { values_.insert(values_.end(), more.values_.begin(), more.values_.end()); }

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }
  size_t size() const { return values_.size() / width(); }
  // A sample's inputs, outputs and weight, one after another.
  std::span<const float> operator[](size_t sample) const { return {values_.data() + (sample * width()), width()}; }

 private:
  size_t width() const { return inputs_ + outputs_ + 1; }

  size_t inputs_;
  size_t outputs_;
  std::vector<float> values_;
};

// No episode has samples in both.
struct SplitSamples {
  Samples training;
  Samples validation;
};

}  // namespace understudy::cloning
