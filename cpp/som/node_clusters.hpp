// Clusters that are regions of the map.
#pragma once

#include <span>
#include <vector>

#include "core/team.hpp"
#include "som/lattice.hpp"

namespace somics::som {

// Returns each node's cluster, of `clusters` connected ones that each have a hit and are numbered
// in the order of their first nodes. `weights` is nodes x features. `hits` has the rows that each
// node wins, and is positive for at least `clusters` nodes. `edges` has a row per pair of adjacent
// nodes.
//
// Each empty node joins the occupied node that is nearest along the edges. Those patches are then
// merged by Ward's criterion, weighted by hits, adjacent ones only.
std::vector<NodeIndex> cluster_nodes(MatrixView<const double> weights, std::span<const double> hits,
                                     MatrixView<const NodeIndex> edges, Index clusters, Team& team);

}  // namespace somics::som
