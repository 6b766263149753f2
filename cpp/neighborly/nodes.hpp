// A list of vectors, laid out in blocks for the inner loops.
#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "simd/neighborly.hpp"

namespace somics::neighborly {

class Nodes {
 public:
  Nodes(Index count, Index attributes)
      : count_(count), attributes_(attributes), values_(round_up(count, width) * attributes) {}

  Index size() const { return count_; }
  simd::NodeBlocks blocks() const { return {values_.data(), count_, attributes_}; }
  const float* block(Index index) const { return values_.data() + index * attributes_ * width; }

  float& operator()(Index node, Index attribute) { return values_[place(node, attribute)]; }
  float operator()(Index node, Index attribute) const { return values_[place(node, attribute)]; }

  void set(Index node, std::span<const float> values) {
    for (Index a = 0; a < attributes_; ++a) (*this)(node, a) = values[a];
  }

  void add(std::span<const float> values) {
    values_.resize(round_up(count_ + 1, width) * attributes_);
    set(count_++, values);
  }

 private:
  static constexpr Index width = simd::node_block;

  std::size_t place(std::size_t node, Index attribute) const {
    return (node / width * attributes_ + attribute) * width + node % width;
  }

  Index count_, attributes_;
  std::vector<float> values_;
};

}  // namespace somics::neighborly
