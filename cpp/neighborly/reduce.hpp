// Attribute reduction by entropy.
#pragma once

#include <cstdint>
#include <vector>

#include "core/team.hpp"
#include "neighborly/table.hpp"

namespace somics::neighborly {

struct ReduceOptions {
  Index subsets;         // one for each network
  Index min_attributes;  // a shorter subset starts afresh on the other attributes, and adds them
  Index max_attributes;
  Index rows, candidates;  // each subset is chosen on a random sample of this size
  std::uint64_t seed;
};

// Cuts each attribute into thirds. A subset takes the attribute that lowers the conditional entropy
// of the class most, for as long as that still falls. Returns each subset's columns, in the order
// of their choice.
std::vector<std::vector<Index>> reduce_attributes(const Table<double>& table,
                                                  const ReduceOptions& options, Team& team);

}  // namespace somics::neighborly
