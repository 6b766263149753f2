// One run of granular competitive learning: a self-organizing map with a node per cluster, whose
// neighbourhood comes from the fuzzy-rough approximations of the clusters.
#pragma once

#include "core/random.hpp"
#include "fuzzy_rough/granules.hpp"
#include "som/online_nodes.hpp"

namespace somics::granular {

enum class NodeDistance {
  fuzzy,    // between the clusters' lower approximations and boundaries
  lower,    // between their lower approximations alone, as in GSOM
  lattice,  // between their places on the map, as in an ordinary SOM
};

struct LearningOptions {
  Index epochs = 10;
  double learning_rate = 0.3;  // that of the first epoch
  bool fuzzy_init = true;  // after the first epoch, move the nodes to the clusters' dependencies
  NodeDistance node_distance = NodeDistance::fuzzy;
};

// Trains `nodes` (clusters x features), which have been placed, on the table's own values.
// `narrowing`, from 1, divides the neighbourhood's first width, and its root the learning rate.
// `random` orders the rows of each epoch.
void learn(const fuzzy_rough::ScaledTable& scaled, som::OnlineNodes& nodes,
           const LearningOptions& options, double narrowing, Random& random, Team& team);

}  // namespace somics::granular
