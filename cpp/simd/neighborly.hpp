// The inner loops of Neighborly SOM. Lanes run along the nodes, so each sum has the same order at
// any vector width. An attribute that is missing on either side is left out of a comparison.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"

namespace somics::simd {

constexpr Index node_block = 16;

// Weights as [block][attribute][node_block].
struct NodeBlocks {
  const float* weights;
  Index count, attributes;
};

// What must be within reach for a node to fire.
enum class Firing {
  every,          // the gap on each attribute
  differing,      // the mean of the gaps that are not zero
  mean,           // the mean of all gaps
  complete_mean,  // the same, and quicker, where no value is missing
};

struct Closest {
  std::int32_t degree;   // the most attributes that any node has within reach; -1 without nodes
  std::int32_t tied;     // the nodes that have so many
  std::int32_t nearest;  // the first node with the smallest mean gap
  float gap;             // that gap; infinite with nothing to compare
};

struct NeighborlyKernels {
  // Lists the nodes that the row can fire, in order, and returns their number.
  Index (*fire)(NodeBlocks nodes, const float* row, Firing rule, float reach, std::int32_t* fired);

  // With `by_degree`, only a node of the highest degree can be the nearest.
  Closest (*compare)(NodeBlocks nodes, const float* row, float reach, bool by_degree);

  // For one block of boxes: bit i is set if box i meets the box from `low` to `high`.
  unsigned (*overlaps)(const float* lows, const float* highs, Index attributes, const float* low,
                       const float* high);
};

}  // namespace somics::simd
