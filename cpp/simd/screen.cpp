#include "simd/screen.hpp"

#include <utility>

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>;
constexpr int block_rows = 2 * width;
constexpr int tile_vectors = tile_nodes / width;

// Swaps the lanes of `a` that have the bit `Step` with the lanes of `b` that lack it.
template <int Step, int... Lane>
inline void swap_lanes(Floats& a, Floats& b, std::integer_sequence<int, Lane...>) {
  const Floats first = __builtin_shufflevector(a, b, (Lane & Step ? Lane - Step + width : Lane)...);
  b = __builtin_shufflevector(a, b, (Lane & Step ? Lane + width : Lane + Step)...);
  a = first;
}

// Swaps the two quarters off the diagonal, then likewise within each quarter, and so on.
template <int Step = width / 2>
[[gnu::always_inline]] inline void transpose(Floats (&square)[width]) {
#pragma GCC unroll 16
  for (int i = 0; i < width; ++i) {
    if (!(i & Step))
      swap_lanes<Step>(square[i], square[i + Step], std::make_integer_sequence<int, width>{});
  }
  if constexpr (Step > 1) transpose<Step / 2>(square);
}

template <int... Lane>
Floats narrow(Doubles low, Doubles high, std::integer_sequence<int, Lane...>) {
  using Half = Vector<float, width / 2>;
  return __builtin_shufflevector(__builtin_convertvector(low, Half),
                                 __builtin_convertvector(high, Half), Lane...);
}

void pack(const Batch& shared, const double* center, double scale, float bound, float* block) {
  const Batch batch = shared;  // a local copy cannot alias the stores
  for (Index j = 0; j < batch.features; j += width) {
    const Doubles center_low = load(center + j), center_high = load(center + j + width / 2);
    for (int first = 0; first < block_rows; first += width) {
      Floats square[width];
      for (int i = 0; i < width; ++i) {
        const double* row = batch.values + (first + i) * batch.stride + j;
        const Floats values =
            narrow((load(row) - center_low) * scale, (load(row + width / 2) - center_high) * scale,
                   std::make_integer_sequence<int, width>{});
        square[i] = max(broadcast(-bound), min(broadcast(bound), values));
      }
      transpose(square);
      for (int i = 0; i < width; ++i) store(block + (j + i) * block_rows + first, square[i]);
    }
  }
}

void find_gaps(const float* block, Index features, std::int32_t* counts, std::int32_t* lists) {
  for (Index j = 0; j < features; ++j, block += block_rows) {
    const Floats low = load(block), high = load(block + width);
    std::uint32_t mask = lane_bits(low != low) | lane_bits(high != high) << width;
    for (; mask != 0; mask &= mask - 1) {
      const int lane = __builtin_ctz(mask);
      lists[lane * features + counts[lane]++] = j;
    }
  }
}

void squared_norms(const float* block, Index features, float* norms) {
  Floats totals[8] = {};  // four for each half of the block, so that no step waits for the last
  sweep<4>(features, [&]<int Count>(Index j) {
    for (int v = 0; v < 2 * Count; ++v) {
      const Floats value = load(block + j * block_rows + v * width);
      totals[v] = multiply_add(value, value, totals[v]);
    }
  });
  for (int v = 0; v < 2; ++v) {
    store(norms + v * width, totals[v] + totals[v + 2] + totals[v + 4] + totals[v + 6]);
  }
}

inline Floats adjustment(const Scoring& job, std::int32_t node, int lane) {
  const Floats change =
      job.discounts ? -load(job.discounts + Index{node} * block_rows + lane) : Floats{};
  if (!job.excluded) return change;
  return load(job.excluded + lane) == node ? __builtin_nanf("") : change;
}

// Scores the block against `Group` nodes at a time, in registers, and hands each to take().
template <int Group, class Take>
[[gnu::always_inline]] inline void score_groups(const Scoring& job, NodeList list, Take take) {
  for (; list.count >= Group; list.nodes += Group, list.count -= Group) {
    Floats totals[Group][2];
    const float* nodes[Group];
    for (int k = 0; k < Group; ++k) {
      nodes[k] = job.nodes + list.nodes[k] * job.features;
      totals[k][0] = totals[k][1] = broadcast(job.bias[list.nodes[k]]);
    }
    if (job.discounts || job.excluded) {
      for (int k = 0; k < Group; ++k) {
        for (int v = 0; v < 2; ++v) totals[k][v] += adjustment(job, list.nodes[k], v * width);
      }
    }
    for (Index j = 0; j < job.features; ++j) {
      const float* rows = job.block + j * block_rows;
      const Floats low = load(rows), high = load(rows + width);
      for (int k = 0; k < Group; ++k) {
        const Floats weight = broadcast(nodes[k][j]);
        totals[k][0] = multiply_add(low, weight, totals[k][0]);
        totals[k][1] = multiply_add(high, weight, totals[k][1]);
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < Group; ++k) take(list.nodes[k], totals[k][0], totals[k][1]);
  }
  if constexpr (Group > 1) {
    if (list.count > 0) score_groups<(Group + 1) / 2>(job, list, take);
  }
}

constexpr int group_nodes = target == Target::avx512 ? 8 : 6;

void score(const Scoring& shared, NodeList list, const float* slack, float* scores, float* best) {
  const Scoring job = shared;
  Floats best_low = load(best), best_high = load(best + width);
  score_groups<group_nodes>(job, list, [&](std::int32_t node, Floats low, Floats high) {
    best_low = min(low + slack[node], best_low);
    best_high = min(high + slack[node], best_high);
    store(scores, low);
    store(scores + width, high);
    scores += block_rows;
  });
  store(best, best_low);
  store(best + width, best_high);
}

Index score_within(const Scoring& shared, NodeList list, const float* limit, std::int32_t* nodes,
                   float* scores, float* best) {
  const Scoring job = shared;
  const Floats limit_low = load(limit), limit_high = load(limit + width);
  Floats best_low = load(best), best_high = load(best + width);
  Index found = 0;
  score_groups<group_nodes>(job, list, [&](std::int32_t node, Floats low, Floats high) {
    best_low = min(low, best_low);
    best_high = min(high, best_high);
    store(scores + found * block_rows, low);
    store(scores + found * block_rows + width, high);
    nodes[found] = node;
    found += (lanes_at_most(low, limit_low) | lanes_at_most(high, limit_high)) != 0;
  });
  store(best, best_low);
  store(best + width, best_high);
  return found;
}

Index within(const float* scores, NodeList list, const float* limit, std::int32_t* nodes,
             std::uint32_t* lane_masks) {
  const Floats low = load(limit), high = load(limit + width);
  Index found = 0;
  for (Index k = 0; k < list.count; ++k, scores += block_rows) {
    const std::uint32_t mask =
        lanes_at_most(load(scores), low) | lanes_at_most(load(scores + width), high) << width;
    nodes[found] = list.nodes[k];
    lane_masks[found] = mask;
    found += mask != 0;
  }
  return found;
}

bool sole_nodes(const float* scores, NodeList list, const float* limit, std::int32_t* nodes) {
  const Floats limits[2] = {load(limit), load(limit + width)};
  Ints last[2] = {}, count[2] = {};
  for (Index k = 0; k < list.count; ++k, scores += block_rows) {
    for (int v = 0; v < 2; ++v) {
      const Floats score = load(scores + v * width);
      last[v] = score <= limits[v] ? broadcast(list.nodes[k]) : last[v];
      count[v] = score <= limits[v] ? count[v] + 1 : count[v];
    }
  }
  for (int v = 0; v < 2; ++v) store(nodes + v * width, last[v]);
  return lane_bits((count[0] != 1) | (count[1] != 1)) == 0;
}

Index reachable(const float* scores, const float* radii, Index groups, const float* floor,
                const float* reach, std::int32_t* found) {
  Index count = 0;
  for (Index group = 0; group < groups; ++group, scores += block_rows) {
    unsigned mask = 0;
    for (int lane = 0; lane < block_rows; lane += width) {
      const Floats far = load(reach + lane) + radii[group];
      mask |= lanes_at_most(load(floor + lane) + 2 * load(scores + lane), 1.0001f * far * far);
    }
    found[count] = group;
    count += mask != 0;
  }
  return count;
}

// Rows differ in their gaps, so here the lanes are nodes, and the result is transposed.
void discount_gaps(const float* block, const Gaps& gaps, const Tiles& tiles, NodeList list,
                   float* discounts) {
  constexpr int at_once = 4;
  const Index vectors = list.count * tile_vectors;
  for (Index first = 0; first < vectors; first += at_once) {
    const float* values[at_once];
    const std::int32_t* nodes[at_once];
    for (int v = 0; v < at_once; ++v) {
      const Index vector = min(first + v, vectors - 1), lane = vector % tile_vectors * width;
      const Index start = list.nodes[vector / tile_vectors] * tile_nodes;
      values[v] = tiles.values + start * tiles.features + lane;
      nodes[v] = tiles.nodes + start + lane;
    }
    for (int first_lane = 0; first_lane < block_rows; first_lane += width) {
      Floats squares[at_once][width];
      for (int i = 0; i < width; ++i) {
        const int lane = first_lane + i;
        Floats totals[at_once] = {};
        for (Index k = 0; k < gaps.counts[lane]; ++k) {
          const Index j = gaps.features[lane * tiles.features + k];
          for (int v = 0; v < at_once; ++v) {
            const Floats gap = load(values[v] + j * tile_nodes) - block[j * block_rows + lane];
            totals[v] = multiply_add(gap, gap, totals[v]);
          }
        }
        for (int v = 0; v < at_once; ++v) squares[v][i] = totals[v] / 2;
      }
      for (int v = 0; v < min<Index>(at_once, vectors - first); ++v) {
        transpose(squares[v]);
        for (int i = 0; i < width; ++i) {
          store(discounts + Index{nodes[v][i]} * block_rows + first_lane, squares[v][i]);
        }
      }
    }
  }
}

}  // namespace

template <>
ScreenKernels kernels_for<ScreenKernels, target>() {
  return {block_rows,   pack,   find_gaps,  squared_norms, score,
          score_within, within, sole_nodes, reachable,     discount_gaps};
}

}  // namespace somics::simd
