#include "simd/screen.hpp"

#include <utility>

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>;
constexpr int block_rows = 2 * width;
constexpr int tile_vectors = tile_nodes / width;
constexpr auto plus = [](auto a, auto b) { return a + b; };
constexpr auto larger = [](auto a, auto b) { return max(a, b); };

template <int First, int... Lane>
Floats interleave(Floats a, Floats b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * width)...);
}

// Interleaving the two halves log2(width) times transposes a square.
template <int Rounds = width>
[[gnu::always_inline]] inline void transpose(Floats (&square)[width]) {
  if constexpr (Rounds > 1) {
    constexpr std::make_integer_sequence<int, width> all;
    Floats mixed[width];
    for (int i = 0; i < width / 2; ++i) {
      mixed[2 * i] = interleave<0>(square[i], square[i + width / 2], all);
      mixed[2 * i + 1] = interleave<width / 2>(square[i], square[i + width / 2], all);
    }
    transpose<Rounds / 2>(mixed);
    for (int i = 0; i < width; ++i) square[i] = mixed[i];
  }
}

template <int... Lane>
Floats narrow(Doubles low, Doubles high, std::integer_sequence<int, Lane...>) {
  using Half = Vector<float, width / 2>;
  return __builtin_shufflevector(__builtin_convertvector(low, Half),
                                 __builtin_convertvector(high, Half), Lane...);
}

void pack(const Batch& shared, const double* centre, double scale, float* block) {
  const Batch batch = shared;  // a local copy cannot alias the stores
  for (Index j = 0; j < batch.features; j += width) {
    const Doubles centre_low = load(centre + j), centre_high = load(centre + j + width / 2);
    for (int first = 0; first < block_rows; first += width) {
      Floats square[width];
      for (int i = 0; i < width; ++i) {
        const double* row = batch.values + (first + i) * batch.stride + j;
        const Floats values =
            narrow((load(row) - centre_low) * scale, (load(row + width / 2) - centre_high) * scale,
                   std::make_integer_sequence<int, width>{});
        square[i] = max(broadcast(-1e15f), min(broadcast(1e15f), values));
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
  Floats totals[2] = {};
  for (Index j = 0; j < features; ++j) {
    for (int v = 0; v < 2; ++v) {
      const Floats value = load(block + j * block_rows + v * width);
      totals[v] = multiply_add(value, value, totals[v]);
    }
  }
  for (int v = 0; v < 2; ++v) store(norms + v * width, totals[v]);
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
    if (list.count > 0) score_groups<Group / 2>(job, list, take);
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

// A node within `reach` of a row lies within reach + |row - centre| of the block's centre.
Index reachable(const float* block, const float* reach, const Tiles& shared,
                const float* largest_discounts, float* centre, std::int32_t* nodes) {
  const Tiles tiles = shared;
  Floats spread[2] = {};
  for (Index j = 0; j < tiles.features; ++j) {
    const Floats rows[2] = {load(block + j * block_rows), load(block + j * block_rows + width)};
    const float middle = centre[j] = fold<float>(rows[0] + rows[1], plus) / block_rows;
    for (int v = 0; v < 2; ++v) {
      spread[v] = multiply_add(rows[v] - middle, rows[v] - middle, spread[v]);
    }
  }
  const Floats out[2] = {square_root(spread[0]), square_root(spread[1])};
  const Floats on[2] = {load(reach), load(reach + width)};
  const float farthest = fold<float>(max(out[0] + on[0], out[1] + on[1]), larger);
  const float widest = fold<float>(max(out[0], out[1]), larger);
  const float longest = fold<float>(max(on[0], on[1]), larger);

  Index found = 0;
  for (Index first = 0; first < tiles.nodes; first += tile_nodes) {
    const float* tile = tiles.values + first * tiles.features;
    std::uint64_t mask = 0;
    for (int group = 0; group < tile_vectors; group += 4) {
      Floats squares[4] = {};
      for (Index j = 0; j < tiles.features; ++j) {
        for (int v = 0; v < 4; ++v) {
          const Floats gap = load(tile + j * tile_nodes + (group + v) * width) - centre[j];
          squares[v] = multiply_add(gap, gap, squares[v]);
        }
      }
      for (int v = 0; v < 4; ++v) {
        const int lane = (group + v) * width;
        const Floats radius = largest_discounts
                                  ? widest + square_root(longest * longest +
                                                         2 * load(largest_discounts + first + lane))
                                  : broadcast(farthest);
        // The factor covers the rounding in this function, for up to a thousand features.
        mask |= std::uint64_t{lanes_at_most(squares[v], 1.001f * radius * radius)} << lane;
      }
    }
    if (tiles.nodes - first < tile_nodes) mask &= (std::uint64_t{1} << (tiles.nodes - first)) - 1;
    for (; mask != 0; mask &= mask - 1) nodes[found++] = first + __builtin_ctzll(mask);
  }
  return found;
}

// Rows differ in their gaps, so here the lanes are nodes, and the result is transposed.
void discount_gaps(const float* block, const Gaps& gaps, const Tiles& tiles, float* discounts,
                   float* largest_discounts) {
  for (Index first = 0; first < tiles.nodes; first += 4 * width) {
    const float* tile =
        tiles.values + first / tile_nodes * tile_nodes * tiles.features + first % tile_nodes;
    Floats largest[4] = {};
    for (int first_lane = 0; first_lane < block_rows; first_lane += width) {
      Floats squares[4][width];
      for (int i = 0; i < width; ++i) {
        const int lane = first_lane + i;
        Floats totals[4] = {};
        for (Index k = 0; k < gaps.counts[lane]; ++k) {
          const Index j = gaps.features[lane * tiles.features + k];
          for (int v = 0; v < 4; ++v) {
            const Floats gap =
                load(tile + j * tile_nodes + v * width) - block[j * block_rows + lane];
            totals[v] = multiply_add(gap, gap, totals[v]);
          }
        }
        for (int v = 0; v < 4; ++v) {
          squares[v][i] = totals[v] / 2;
          largest[v] = max(squares[v][i], largest[v]);
        }
      }
      for (int v = 0; v < 4; ++v) {
        transpose(squares[v]);
        for (int i = 0; i < width; ++i) {
          store(discounts + (first + v * width + i) * block_rows + first_lane, squares[v][i]);
        }
      }
    }
    for (int v = 0; v < 4; ++v) store(largest_discounts + first + v * width, largest[v]);
  }
}

}  // namespace

template <>
ScreenKernels kernels_for<ScreenKernels, target>() {
  return {block_rows,   pack,   find_gaps, squared_norms, score,
          score_within, within, reachable, discount_gaps};
}

}  // namespace somics::simd
