#pragma once

#include <span>
#include <vector>

#include "core/team.hpp"
#include "som/lattice.hpp"

namespace somics::som {

// Groups the nodes into `clusters` connected clusters, each with at least one hit, numbered in the
// order of their first nodes. `edges` has a row per pair of adjacent nodes, and at least `clusters`
// nodes have hits.
//
// Each empty node joins the occupied node that is nearest along the edges. Those patches are then
// merged by Ward's criterion, weighted by hits, adjacent ones only.
std::vector<NodeIndex> cluster_nodes(MatrixView<const double> weights, std::span<const double> hits,
                                     MatrixView<const NodeIndex> edges, Index clusters, Team& team);

}  // namespace somics::som
