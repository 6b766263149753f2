// Region growing: the training algorithm of Neighborly SOM, for one order of presentation.
#pragma once

#include <cstdint>
#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "core/team.hpp"
#include "neighborly/objects.hpp"
#include "simd/neighborly.hpp"

namespace somics::neighborly {

struct GrowOptions {
  float reach;  // the radius, with its tolerance
  simd::Firing firing;
  bool past_memory;
  int epochs;
  float learning_rate;
  float decay;
};

struct Regions {
  Matrix<float> weights;
  std::vector<std::int32_t> classes;
  Matrix<std::int32_t> counts;              // regions x classes: the members
  std::vector<std::int32_t> region_of_row;  // in the last epoch; -1 once its region is removed
};

Regions grow_regions(const Objects& objects, GrowOptions options, Random& random, Team& team);

}  // namespace somics::neighborly
