#include "som/online_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simd/product.hpp"

namespace somics::som {
namespace {

constexpr Index tile = 16;  // nodes that stay in the first-level cache while a block passes

}  // namespace

bool OnlineBlocks::pays(const OnlineNodes& nodes) {
  return nodes.count() >= 128 && nodes.features() >= 24 &&
         nodes.count() * nodes.features() >= 20000;
}

OnlineBlocks::OnlineBlocks(OnlineNodes& nodes)
    : nodes_(nodes),
      rows_(block_size, nodes.features()),
      chosen_rows_(rows_),
      offsets_(nodes.features(), block_size),
      between_(block_size, block_size),
      squares_(block_size, nodes.count()),
      shares_(squares_) {}

// With u = y - x for the block's first row x, |y - w|^2 = |x - w|^2 - 2 u.w + 2 u.x + |u|^2. Unlike
// the usual expansion about 0, this holds no square of an offset that all the data share.
void OnlineBlocks::prepare() {
  for (Index i = 0; i < block_size; ++i) {
    kernels_.distances({rows_[i], rows_[0], block_size, rows_.length(), false}, between_[i]);
    constants_[i] = between_[i][0];
  }
  for (Index f = 0; f < nodes_.features(); ++f) {
    for (Index i = 0; i < block_size; ++i) offsets_[f][i] = -2 * (rows_[i][f] - rows_[0][f]);
    for (Index i = 0; i < block_size; ++i) constants_[i] -= offsets_[f][i] * rows_[0][f];
  }
}

void OnlineBlocks::measure(NodeRange range) {
  const simd::RowAndNodes first = nodes_.against(rows_[0], range);
  double* const from_first = squares_[0] + range.begin;
  kernels_.distances(first, from_first);
  alignas(64) double sums[tile][block_size];
  for (auto& node : sums) std::ranges::copy(constants_, node);
  simd::kernels<simd::ProductKernels>().add_product({first.node_count, nodes_.features(),
                                                     block_size, first.nodes, first.length, 1,
                                                     offsets_[0], block_size, sums[0], block_size});
  // The padding inherits the first row's infinity.
  const Index padded = round_up(first.node_count, simd::line_length);
  for (Index i = 1; i < block_size; ++i) {
    for (Index n = 0; n < padded; ++n) squares_[i][range.begin + n] = from_first[n] + sums[n][i];
  }
}

double OnlineBlocks::choose_winners(Index count, const Neighborhood& neighborhood) {
  double error = 0;
  for (Index i = 0; i < count; ++i) {
    const Index winner = kernels_.first_minimum(squares_[i], squares_.length());
    error += std::max(squares_[i][winner], 0.0);
    const auto [begin, end] = moved_[i] = neighborhood(winner, shares_[i]);
    if (i + 1 == count) break;
    kernels_.follow_moves({end - begin, shares_[i] + begin, squares_[i] + begin, count - i - 1,
                           squares_.length(), between_[i] + i + 1, nodes_.unit()});
  }
  std::swap(rows_, chosen_rows_);
  return error;
}

void OnlineBlocks::catch_up(NodeRange range) {
  for (Index i = 0; i < block_size; ++i) {
    const NodeRange both{std::max(range.begin, moved_[i].begin),
                         std::min(range.end, moved_[i].end)};
    if (both.begin >= both.end) continue;
    kernels_.pull(nodes_.against(chosen_rows_[i], both), shares_[i] + both.begin, nodes_.unit());
  }
}

// One pass over the nodes ends a block and begins the next.
void OnlineBlocks::advance(bool then_measure, Team& team) {
  const auto visit = [&](Index begin, Index end, int) {
    for (; begin < end; begin += tile) {
      const NodeRange range{begin, std::min(begin + tile, end)};
      catch_up(range);
      if (then_measure) measure(range);
    }
  };
  const Index count = nodes_.count();
  if (then_measure) {
    team.for_ranges(count, round_up(ceil_div(count, 4 * team.size()), tile), visit);
  } else {
    visit(0, count, 0);
  }
  std::ranges::fill(moved_, NodeRange{});
}

double OnlineBlocks::learn(const Rows& rows, std::span<const RowIndex> order,
                           const Neighborhood& neighborhood, Team& team) {
  double error = 0;
  for (Index first = 0; first < std::ssize(order); first += block_size) {
    const Index count = std::min(block_size, std::ssize(order) - first);
    const Window window{first, count, 0, nodes_.features(), order.data()};
    // A short block's last rows are left over from another, and are measured in vain.
    if (read(rows, window, {rows_[0], count, rows_.length()})) {
      advance(false, team);
      error += nodes_.learn(rows, order.subspan(first, count), neighborhood, team);
    } else {
      prepare();
      advance(true, team);
      error += choose_winners(count, neighborhood);
    }
  }
  advance(false, team);
  return error;
}

}  // namespace somics::som
