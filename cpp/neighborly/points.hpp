// A list of nodes, rows or corners of boxes, laid out in blocks for the inner loops.
#pragma once

#include <span>

#include "core/aligned.hpp"
#include "core/matrix.hpp"
#include "simd/neighborly.hpp"

namespace somics::neighborly {

class Points {
 public:
  // `count` points, all at 0.
  Points(Index count, Index attributes)
      : count_(count), attributes_(attributes), values_(round_up(count, width) * attributes) {}

  Index size() const { return count_; }
  simd::PointBlocks blocks() const { return {values_.data(), count_, attributes_}; }
  const float* block(Index index) const { return values_.data() + index * attributes_ * width; }

  float& operator()(Index point, Index attribute) { return values_[place(point, attribute)]; }
  float operator()(Index point, Index attribute) const { return values_[place(point, attribute)]; }

  // In both, `values` has one for each attribute.
  void set(Index point, std::span<const float> values) {
    for (Index a = 0; a < attributes_; ++a) (*this)(point, a) = values[a];
  }
  void add(std::span<const float> values) {
    values_.resize(round_up(count_ + 1, width) * attributes_);
    set(count_++, values);
  }

 private:
  static constexpr Index width = simd::point_block;

  std::size_t place(std::size_t point, Index attribute) const {
    return (point / width * attributes_ + attribute) * width + point % width;
  }

  Index count_, attributes_;
  AlignedVector<float> values_;
};

}  // namespace somics::neighborly
