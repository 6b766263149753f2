// The inner loops of Kohonen's algorithm, with the same bits on every instruction set.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// Rows and nodes are padded with zeros to whole lines of this many values.
constexpr Index line_length = 8;

// One row of the data against consecutive nodes.
struct RowAndNodes {
  const double* row;
  double* nodes;  // node_count x length
  Index node_count;
  Index length;  // of the row and of each node, padded
  bool missing;  // whether the row may hold NaN, which is then passed over
};

// A row's pull on consecutive nodes, seen in their squared distances to later rows.
struct Moves {
  Index node_count;
  const double* shares;  // per node, of the way to the pulling row
  double* squares;       // the pulling row's; each later row's follow, `row_step` apart
  Index later_rows, row_step;
  const double* between;  // from the pulling row to each later one
  bool unit;              // whether moved nodes are scaled back to length 1
};

struct OnlineKernels {
  // Writes each node's squared distance, then infinity up to a whole line.
  void (*distances)(const RowAndNodes&, double* squares);
  // The place of the first smallest value among whole lines; 0 if none is finite.
  Index (*first_minimum)(const double* values, Index count);
  // Moves each node its share of the way to the row. With `unit`, it then scales it to length 1.
  void (*pull)(const RowAndNodes&, const double* shares, bool unit);
  // A node of length 0 stays.
  void (*scale_to_unit)(double* node, Index length);
  // Updates the later rows' distances as if the nodes had moved; see som/online_blocks.hpp.
  void (*follow_moves)(const Moves&);
};

}  // namespace somics::simd
