// An index for box queries: rows in k-d order, under levels of bounding boxes, sixteen to a block.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/dispatch.hpp"
#include "core/team.hpp"
#include "neighborly/points.hpp"

namespace somics::neighborly {

class BoxTree {
 public:
  // `points` is rows x attributes. The leading attributes should be those that separate rows best:
  // only they are split and bounded.
  BoxTree(MatrixView<const float> points, Team& team);

  // The rows, with near ones together.
  const std::vector<std::int32_t>& order() const { return order_; }

  // Queries go down the tree together, so that each block is fetched once for all of them.
  static constexpr Index batch_size = 32;

  // The corners, as queries x attributes, for at most `batch_size` queries.
  struct Boxes {
    Matrix<float> lows, highs;
  };

  // Calls found(query, row) for each row in each box. NaN, in a row or a box, excludes nothing.
  template <class Found>
  void search(const Boxes& boxes, Found&& found) const {
    descend(std::ssize(levels_), 0, boxes, (Queries{1} << boxes.lows.rows) - 1, found);
  }

 private:
  using Queries = std::uint64_t;  // a bit for each

  struct Level {
    Points lows, highs;
  };

  // Level 0 is the rows themselves. Entry i of a higher level bounds block i of the one below.
  const Points& lows(Index level) const { return level ? levels_[level - 1].lows : points_; }
  const Points& highs(Index level) const { return level ? levels_[level - 1].highs : points_; }

  template <class Found>
  void descend(Index level, Index block, const Boxes& boxes, Queries queries, Found& found) const {
    const auto entries = lows(level).blocks();
    const Index first = block * simd::point_block;
    const unsigned present = (1u << std::min(entries.count - first, simd::point_block)) - 1;
    std::array<Queries, simd::point_block> queries_by_entry{};
    for (; queries; queries &= queries - 1) {
      const int query = std::countr_zero(queries);
      unsigned bits =
          kernels_.overlaps(lows(level).block(block), highs(level).block(block), entries.attributes,
                            &boxes.lows(query, 0), &boxes.highs(query, 0));
      for (bits &= present; bits; bits &= bits - 1) {
        const int entry = std::countr_zero(bits);
        if (level == 0) found(query, order_[first + entry]);
        queries_by_entry[entry] |= Queries{1} << query;
      }
    }
    for (Index entry = 0; level > 0 && entry < simd::point_block; ++entry) {
      if (queries_by_entry[entry])
        descend(level - 1, first + entry, boxes, queries_by_entry[entry], found);
    }
  }

  void add_level(Index attributes);

  const simd::NeighborlyKernels kernels_ = simd::kernels<simd::NeighborlyKernels>();
  std::vector<std::int32_t> order_;
  Points points_;
  std::vector<Level> levels_;
};

}  // namespace somics::neighborly
