// Region growing: the training algorithm of Neighborly SOM, for one order of presentation.
#pragma once

#include <cstdint>
#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "core/team.hpp"
#include "neighborly/table.hpp"
#include "simd/neighborly.hpp"

namespace somics::neighborly {

struct GrowOptions {
  float reach;  // the radius, with its tolerance
  simd::Firing firing;
  bool past_memory;  // whether a region's size counts the members of earlier epochs
  int epochs;
  float learning_rate;  // the share of the way that a node moves to a new member
  float decay;          // the factor on that rate after each epoch
};

struct Regions {
  Matrix<float> weights;                    // regions x attributes
  std::vector<std::int32_t> classes;        // per region
  Matrix<std::int32_t> counts;              // regions x classes: the members
  std::vector<std::int32_t> region_of_row;  // in the last epoch; -1 once its region is removed
};

// `random` orders the rows and breaks ties. It runs on one thread; `team` can only interrupt it.
Regions grow_regions(const Table<float>& table, GrowOptions options, Random& random, Team& team);

}  // namespace somics::neighborly
