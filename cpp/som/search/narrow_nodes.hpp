// The nodes in int16, for blocks that must be scored against all of them.
//
// Scaled to length K and rounded, a vector of d features moves by at most sqrt(d) / 2, a share
// h = sqrt(d) / 2K of its length. The integer products are exact, so x . w is off by at most
// (2 h + h^2) |x| |w|, which is under 1.05 h (|x|^2 + |w|^2). The rules of node_table.hpp then hold
// with their e raised by 2.1 h.
#pragma once

#include "simd/narrow.hpp"
#include "som/search/node_table.hpp"

namespace somics::som {

struct NarrowNodes {
  NarrowNodes() = default;
  explicit NarrowNodes(const NodeTable& table);

  // Whether int16 is the faster way to score all nodes for this many rows.
  static bool pay(Index rows, const NodeTable& table);

  Index words = 0;                        // in a node, of two features each
  float error = 0;                        // the raised e
  std::vector<std::int32_t> negated;      // nodes x words
  std::vector<float> units, bias, slack;  // per node; see simd/narrow.hpp
};

}  // namespace somics::som
