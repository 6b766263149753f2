// Trains networks side by side, each on its own attributes, rows and order of presentation.
#pragma once

#include "neighborly/adjust.hpp"
#include "neighborly/grow.hpp"

namespace somics::neighborly {

struct TrainOptions {
  GrowOptions grow;
  AdjustOptions adjust;
  bool deduplicate;  // see consistent_rows
  bool balance;      // see balanced_rows
  std::uint64_t seed;
};

// A network for each of `subsets`, which lists columns of the table. Its weights have those
// columns, and its `region_of_row` covers all rows.
std::vector<Regions> train_networks(const Table<float>& table,
                                    std::span<const std::vector<Index>> subsets,
                                    const TrainOptions& options, Team& team);

}  // namespace somics::neighborly
