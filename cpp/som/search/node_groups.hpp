// Groups of nearby nodes, which the search rules out together.
#pragma once

#include <vector>

#include "som/lattice.hpp"

namespace somics::som {

// Orders the points, a row each, so that each run of `size` lies close together, as the leaves of a
// ball tree. Any order gives true bounds; a good one only makes them tight.
std::vector<NodeIndex> order_in_groups(MatrixView<const float> points, Index size);

}  // namespace somics::som
