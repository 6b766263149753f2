#include "neighborly/box_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace somics::neighborly {
namespace {

// A tree is too shallow to split on many more.
constexpr Index max_split_attributes = 16;

// Judged on a sample, by the gaps between successive rows, which outliers sway less than a range.
Index widest_attribute(MatrixView<const float> points, std::span<const std::int32_t> rows,
                       Index attributes) {
  std::array<float, max_split_attributes> spreads{};
  const Index step = ceil_div(std::ssize(rows), 64);
  for (Index i = step; i < std::ssize(rows); i += step) {
    for (Index a = 0; a < attributes; ++a) {
      const float gap = std::abs(points(rows[i], a) - points(rows[i - step], a));
      if (!std::isnan(gap)) spreads[a] += gap;
    }
  }
  return std::ranges::max_element(spreads) - spreads.begin();
}

// Puts the `count` rows that are lowest on an attribute first.
void split(MatrixView<const float> points, std::span<std::int32_t> rows, Index count,
           Index attribute) {
  using Keyed = std::pair<float, std::int32_t>;
  std::vector<Keyed> keyed(rows.size());
  std::ranges::transform(rows, keyed.begin(), [&](std::int32_t row) {
    const float value = points(row, attribute);
    return Keyed(std::isnan(value) ? INFINITY : value, row);
  });
  std::ranges::nth_element(keyed, keyed.begin() + count, {}, &Keyed::first);
  std::ranges::transform(keyed, rows.begin(), &Keyed::second);
}

}  // namespace

BoxTree::BoxTree(MatrixView<const float> points, Team& team)
    : order_(points.rows), points_(points.rows, points.columns) {
  const Index attributes = std::min(points.columns, max_split_attributes);
  std::iota(order_.begin(), order_.end(), 0);
  // Splitting at powers of two makes each block, at each level, one subtree.
  for (Index half = std::bit_ceil(order_.size()) / 2; half >= simd::point_block; half /= 2) {
    team.for_ranges(points.rows, 2 * half, [&](Index begin, Index end, int) {
      if (end - begin <= half) return;
      const auto rows = std::span(order_).subspan(begin, end - begin);
      split(points, rows, half, widest_attribute(points, rows, attributes));
    });
  }
  team.for_ranges(points.rows, 1024, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) points_.set(i, points.row(order_[i]));
  });
  while (lows(std::ssize(levels_)).size() > simd::point_block) add_level(attributes);
}

void BoxTree::add_level(Index attributes) {
  const Points &lows_below = lows(std::ssize(levels_)), &highs_below = highs(std::ssize(levels_));
  const Index count = ceil_div(lows_below.size(), simd::point_block);
  Level level{{count, attributes}, {count, attributes}};
  for (Index entry = 0; entry < lows_below.size(); ++entry) {
    const Index box = entry / simd::point_block;
    const bool first = entry % simd::point_block == 0;
    for (Index a = 0; a < attributes; ++a) {
      // A missing value leaves its box unbounded: NaN spreads upwards.
      const float low = lows_below(entry, a), high = highs_below(entry, a);
      if (first || std::isnan(low) || low < level.lows(box, a)) level.lows(box, a) = low;
      if (first || std::isnan(high) || high > level.highs(box, a)) level.highs(box, a) = high;
    }
  }
  levels_.push_back(std::move(level));
}

}  // namespace somics::neighborly
