// Compares new rows with the regions of each network, and adds up what the networks say.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::neighborly {

struct Network {
  std::span<const Index> attributes;      // columns of the rows
  MatrixView<const float> weights;        // regions x attributes
  std::span<const std::int32_t> classes;  // per region
  MatrixView<const std::int32_t> counts;  // regions x classes: the members
};

// Each is rows x classes.
struct Poll {
  // The class's share of the members of each network's nearest region, summed over the networks.
  Matrix<double> votes;
  // The networks in which the class dominates the regions of the highest degree of neighbourhood,
  // if that degree is above 0.
  Matrix<Index> verdicts;
  // The class's region with the smallest mean gap, numbered through all networks, and that gap.
  // They are -1 and infinity where there is nothing to compare.
  Matrix<Index> regions;
  Matrix<float> gaps;
};

// `rows` is rows x all attributes, scaled as the weights are. `reach` is the radius with its
// tolerance. With `by_degree`, only regions behind a verdict, or tied for it, can be nearest.
Poll poll_networks(MatrixView<const float> rows, std::span<const Network> networks, float reach,
                   bool by_degree, Team& team);

}  // namespace somics::neighborly
