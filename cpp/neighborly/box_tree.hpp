// An index for box queries: rows in k-d order, under levels of bounding boxes, sixteen to a block.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/dispatch.hpp"
#include "core/team.hpp"
#include "neighborly/nodes.hpp"

namespace somics::neighborly {

class BoxTree {
 public:
  // The leading attributes should be those that separate rows best: only they are split and
  // bounded.
  BoxTree(MatrixView<const float> points, Team& team);

  // The rows, with near ones together.
  const std::vector<std::int32_t>& order() const { return order_; }

  // Calls found(row) for each row in the box. NaN, in a row or in the box, excludes nothing.
  template <class Found>
  void search(const float* low, const float* high, Found&& found) const {
    descend(std::ssize(levels_), 0, low, high, found);
  }

 private:
  struct Level {
    Nodes lows, highs;
  };

  // Level 0 is the rows themselves. Entry i of a higher level bounds block i of the one below.
  const Nodes& lows(Index level) const { return level ? levels_[level - 1].lows : points_; }
  const Nodes& highs(Index level) const { return level ? levels_[level - 1].highs : points_; }

  template <class Found>
  void descend(Index level, Index block, const float* low, const float* high, Found& found) const {
    const auto entries = lows(level).blocks();
    unsigned bits = kernels_.overlaps(lows(level).block(block), highs(level).block(block),
                                      entries.attributes, low, high);
    for (; bits; bits &= bits - 1) {
      const Index entry = block * simd::node_block + std::countr_zero(bits);
      if (entry >= entries.count) return;
      level ? descend(level - 1, entry, low, high, found) : found(order_[entry]);
    }
  }

  void add_level(Index attributes);

  const simd::NeighborlyKernels kernels_ = simd::kernels<simd::NeighborlyKernels>();
  std::vector<std::int32_t> order_;
  Nodes points_;
  std::vector<Level> levels_;
};

}  // namespace somics::neighborly
