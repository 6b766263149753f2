// Trains networks side by side, each on its own attributes, rows and order of presentation.
#pragma once

#include "neighborly/adjust.hpp"
#include "neighborly/grow.hpp"

namespace somics::neighborly {

struct TrainOptions {
  GrowOptions grow;
  AdjustOptions adjust;
  bool deduplicate;
  bool balance;
  std::uint64_t seed;
};

// A network per subset of attributes. Its weights have the subset's columns, and `region_of_row`
// covers all rows.
std::vector<Regions> train_networks(const Objects& objects,
                                    std::span<const std::vector<Index>> subsets,
                                    const TrainOptions& options, Team& team);

}  // namespace somics::neighborly
