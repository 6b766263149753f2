// Scores from int16 dot products, which x86 does up to twice as fast as float32 ones. Blocks are
// laid out as in screen.hpp, with two features to a word. The margin is in
// som/search/narrow_nodes.hpp.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"

namespace somics::simd {

// A vector is scaled to this length before it is rounded, so no dot product can overflow.
inline constexpr float narrow_length = 32000;

// vector = unit * its int16 values
struct NarrowVectors {
  const std::int32_t* words;  // a block of rows, or nodes x words
  const float* units;         // one per vector
};

struct NarrowScoring {
  NarrowVectors rows, nodes;
  const float* bias;   // per node
  const float* slack;  // per node
  Index node_count;
  Index words;  // in each vector
};

struct NarrowKernels {
  bool fast;  // whether this instruction set has the product of pairs

  // Rounds a float32 block, whose rows have the squared lengths `norms`, to `rows` and `units`.
  void (*narrow)(const float* block, Index words, const float* norms, std::int32_t* rows,
                 float* units);

  // As ScreenKernels::score, for all nodes. These are negated too.
  void (*score)(const NarrowScoring&, float* scores, float* best);
};

}  // namespace somics::simd
