// The inner loops of Neighborly SOM. Lanes run along points, so each sum has the same order at any
// vector width. An attribute that is missing on either side is left out of a comparison.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"

namespace somics::simd {

constexpr Index point_block = 16;

// Values as [block][attribute][point_block], with the last block filled up.
struct PointBlocks {
  const float* values;
  Index count, attributes;
};

// What must be within reach for a node to fire.
enum class Firing {
  every,          // the gap on each attribute
  differing,      // the mean of the gaps that are not zero
  mean,           // the mean of all gaps
  complete_mean,  // the same, and quicker, where no value is missing
};

// Some rows, and the nodes to compare them with.
struct Comparison {
  PointBlocks rows;
  const float* weights;       // all nodes x attributes
  const std::int32_t* nodes;  // the `node_count` of them that take part
  Index node_count;
  float reach;
  bool by_degree;  // whether only a node of the highest degree can be the nearest
  bool complete;   // whether no value is missing, which is quicker
};

struct Closest {
  std::int32_t degree;   // the most attributes that any node has within reach; -1 without nodes
  std::int32_t tied;     // the nodes that have so many
  std::int32_t nearest;  // the first node with the smallest mean gap
  float gap;             // that gap; infinite with nothing to compare
};

struct NeighborlyKernels {
  // Lists the nodes that the row can fire, in order, and returns their number. `row` has a value
  // per attribute, and `fired` room for all nodes.
  Index (*fire)(PointBlocks nodes, const float* row, Firing rule, float reach, std::int32_t* fired);

  // Writes the match of row i to closest[i * step].
  void (*compare)(const Comparison&, Closest* closest, Index step);

  // Bit i is set if box i meets the box from `low` to `high`, which have a value per attribute.
  // `lows` and `highs` are one block of the boxes' corners.
  unsigned (*overlaps)(const float* lows, const float* highs, Index attributes, const float* low,
                       const float* high);
};

}  // namespace somics::simd
