// The float32 loops that rule nodes out. Their last bits vary with the instruction set, and no
// winner depends on those: see som/search/node_table.hpp for the margins.
//
// They work on a block of rows at once, a row per lane: block[j * block_rows + lane] is feature j
// of one row. So no loop ever has to reduce across a vector.
#pragma once

#include <cstdint>

#include "simd/rows.hpp"

namespace somics::simd {

inline constexpr Index most_block_rows = 32;

// Nodes are also laid out in tiles, a node per lane: tiles[(tile * features + j) * tile_nodes + k].
inline constexpr Index tile_nodes = 16;

struct NodeList {
  const std::int32_t* nodes;
  Index count;
};

// scores[k * block_rows + lane] = bias[node] - row . node, for node = list[k].
struct Scoring {
  const float* block;  // features x block_rows
  const float* nodes;  // nodes x features, negated
  const float* bias;   // per node
  Index features;
  const float* discounts = nullptr;        // [node * block_rows + lane], subtracted from the scores
  const std::int32_t* excluded = nullptr;  // per lane, a node that scores NaN
};

// Lane i lacks counts[i] features, which are listed from features[i * the row's length] on.
struct Gaps {
  const std::int32_t* counts;
  const std::int32_t* features;
};

struct Tiles {
  const float* values;        // tiles x features x tile_nodes
  const std::int32_t* nodes;  // the one in each lane
  Index features;
};

// `norms`, `best`, `limit`, `floor` and `reach` have a value per lane. `scores` has a row of
// block_rows values for each node of the list, in its order.
struct ScreenKernels {
  Index block_rows;

  // Fills a block with (value - center) * scale, clamped to +-bound; NaN stays. The batch has
  // block_rows rows.
  void (*pack)(const Batch&, const double* center, double scale, float bound, float* block);

  // Fills the two arrays of Gaps. The counts must start at 0.
  void (*find_gaps)(const float* block, Index features, std::int32_t* counts, std::int32_t* lists);

  // The squared length of each row.
  void (*squared_norms)(const float* block, Index features, float* norms);

  // Also lowers each lane of `best` to the least score + slack[node].
  void (*score)(const Scoring&, NodeList, const float* slack, float* scores, float* best);

  // Keeps only the nodes that score at most `limit` in some lane, and returns their count. `best`
  // is lowered to the least score. `nodes` may be the list's own array.
  Index (*score_within)(const Scoring&, NodeList, const float* limit, std::int32_t* nodes,
                        float* scores, float* best);

  // Lists the nodes that score at most `limit` in some lane, with a bit for each such lane.
  Index (*within)(const float* scores, NodeList, const float* limit, std::int32_t* nodes,
                  std::uint32_t* lane_masks);

  // The usual case of `within`, faster: says whether each lane has exactly one such node, and
  // which.
  bool (*sole_nodes)(const float* scores, NodeList, const float* limit, std::int32_t* nodes);

  // Lists the groups that some row may have its winner in: those for which
  // floor + 2 score <= (reach + radius)^2 in some lane, with a margin for this test's own rounding.
  Index (*reachable)(const float* scores, const float* radii, Index groups, const float* floor,
                     const float* reach, std::int32_t* found);

  // Sets the discounts of the nodes in the listed tiles: half the squared distance to each row over
  // the row's missing features.
  void (*discount_gaps)(const float* block, const Gaps&, const Tiles&, NodeList tiles,
                        float* discounts);
};

}  // namespace somics::simd
