// Finds the nearest of many points or segments, by a tree of bounding boxes over them in Z-order.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace understudy::simulation {

// Coordinates beyond the scene's dimensions are zero.
using Position = Eigen::Vector3d;

struct ScanPoint {
  const Position& low() const { return at; }
  const Position& high() const { return at; }
  double SquaredDistance(const Position& place) const { return (place - at).squaredNorm(); }

  Position at;
};

struct ScanSegment {
  Position low() const { return from.cwiseMin(to); }
  Position high() const { return from.cwiseMax(to); }
  double SquaredDistance(const Position& place) const {
    const Position along = to - from;
    const double length = along.squaredNorm();
    const double share = length > 0 ? std::clamp((place - from).dot(along) / length, 0.0, 1.0) : 0;
    return (place - from - share * along).squaredNorm();
  }

  Position from;
  Position to;
};

// Nothing here allocates after construction.
template <class Item>
class BoxTree {
 public:
  BoxTree(int dimensions, size_t capacity)
      : dimensions_(dimensions), keys_(capacity), boxes_(2 * LeavesFor(capacity)), spread_(1U << (kBits / dimensions)) {
    items_.reserve(capacity);
    for (unsigned cell = 0; cell < spread_.size(); ++cell) {
      for (int bit = 0; bit < kBits / dimensions; ++bit) spread_[cell] |= ((cell >> bit) & 1U) << (bit * dimensions);
    }
  }

  // At most the capacity.
  void Set(std::span<const Item> items) {
    items_.resize(items.size());
    if (items.empty()) return;
    Sort(items);
    leaves_ = LeavesFor(items.size());
    for (size_t leaf = 0; leaf < leaves_; ++leaf) boxes_[leaves_ + leaf] = BoxOf(Leaf(leaf));
    for (size_t node = leaves_ - 1; node > 0; --node) {
      const Box& left = boxes_[2 * node];
      const Box& right = boxes_[(2 * node) + 1];
      boxes_[node] = {left.low.cwiseMin(right.low), left.high.cwiseMax(right.high)};
    }
  }

  // Lowers `least` to the squared distance of the nearest item, if that is less.
  void Nearest(const Position& place, double& least) const {
    if (!items_.empty()) Search(1, place, least);
  }

 private:
  static constexpr int kBits = 12;  // Of a key.
  static constexpr size_t kLeafSize = 16;

  struct Box {
    double SquaredDistance(const Position& place) const {
      return (low - place).cwiseMax(place - high).cwiseMax(0).squaredNorm();
    }

    Position low = Position::Constant(std::numeric_limits<double>::infinity());
    Position high = -low;
  };

  static size_t LeavesFor(size_t items) { return std::bit_ceil((items + kLeafSize - 1) / kLeafSize); }

  static Box BoxOf(std::span<const Item> items) {
    Box box;
    for (const Item& item : items) box = {box.low.cwiseMin(item.low()), box.high.cwiseMax(item.high())};
    return box;
  }

  std::span<const Item> Leaf(size_t leaf) const {
    const size_t first = std::min(leaf * kLeafSize, items_.size());
    return std::span(items_).subspan(first, std::min(kLeafSize, items_.size() - first));
  }

  // By counting, which keeps a scan's own order within each cell.
  void Sort(std::span<const Item> items) {
    const Box all = BoxOf(items);
    const double scale = (static_cast<double>(spread_.size()) - 0.5) / std::max((all.high - all.low).maxCoeff(), 1e-30);
    starts_.fill(0);
    for (size_t i = 0; i < items.size(); ++i) {
      const Position cell = scale * (items[i].low() - all.low);
      unsigned key = 0;
      for (int axis = 0; axis < dimensions_; ++axis) key |= spread_[static_cast<int>(cell[axis])] << axis;
      keys_[i] = key;
      ++starts_[key];
    }
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    for (size_t i = 0; i < items.size(); ++i) items_[starts_[keys_[i]]++] = items[i];
  }

  void Search(size_t node, const Position& place, double& least) const {  // NOLINT(misc-no-recursion)
    if (node >= leaves_) {
      double nearest = least;
      for (const Item& item : Leaf(node - leaves_)) nearest = std::min(nearest, item.SquaredDistance(place));
      least = nearest;
      return;
    }
    const std::array distances = {boxes_[2 * node].SquaredDistance(place),
                                  boxes_[(2 * node) + 1].SquaredDistance(place)};
    const size_t nearer = distances[1] < distances[0] ? 1 : 0;
    if (distances[nearer] < least) Search((2 * node) + nearer, place, least);
    if (distances[1 - nearer] < least) Search((2 * node) + 1 - nearer, place, least);
  }

  int dimensions_;
  std::vector<Item> items_;
  std::vector<unsigned> keys_;
  size_t leaves_ = 1;
  std::vector<Box> boxes_;        // The root is 1, and the children of n are 2n and 2n + 1.
  std::vector<unsigned> spread_;  // A cell's number along one axis, with room between its bits for the others'.
  std::array<unsigned, 1U << kBits> starts_{};
};

}  // namespace understudy::simulation
