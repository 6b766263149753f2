// Sums over rows that no row order, thread count or chunking can change.
//
// Each term is rounded to an integer before it is added, and integer sums are exact. The caller
// picks a FixedPoint under which each term is below 2^51 and each total below 2^63. Where rows
// have weights, a term includes its weight and a count is a sum of weights; weight 0 hides a row.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"
#include "simd/rows.hpp"

namespace somics::stats {

// Feature j is summed as (value - center[j]) * scale[j]. Each scale is a power of two.
struct FixedPoint {
  std::span<const double> center, scale;
};

struct alignas(64) Extent {
  std::vector<double> low, high;  // +inf and -inf for a feature with no value
  Matrix<double> largest;         // ranks x features: the greatest different magnitudes, then zeros
  std::int64_t observed_rows = 0;  // the count of those with at least one value
  bool missing = false;
};

// `ranks` is how many magnitudes to keep of each feature.
Extent measure_extent(const Rows& rows, Index ranks, Team& team);

struct GroupOptions {
  Index groups = 1;
  bool missing = false;  // count the rows of each feature apart
  bool squared = false;  // sum the squares of the terms
};

// A row per group: the features' sums, then one count, or with `missing` a count per feature. It is
// kept in parts, so that threads can add at once.
class GroupSums {
 public:
  GroupSums(FixedPoint fixed, GroupOptions options, Index parts);

  // Adds row i of the batch, which starts at `first_feature`, to group_of[i] unless that is -1.
  // Threads that add to one `part` at once must have different features.
  void add(Index part, const simd::Batch& batch, const std::int32_t* group_of,
           Index first_feature = 0);

  Matrix<std::int64_t> total(Team& team) &&;

 private:
  FixedPoint fixed_;
  GroupOptions options_;
  Index width_;
  std::vector<Matrix<std::int64_t>> parts_;
  std::vector<std::once_flag> allocated_;
};

// The same in a pass of its own. `group_of` has a group per row; if empty, all are in group 0.
Matrix<std::int64_t> group_sums(const Rows& rows, FixedPoint fixed, GroupOptions options,
                                std::span<const std::int32_t> group_of, Team& team);

// The features x features sums of products. A missing value stands at the centre.
Matrix<std::int64_t> product_sums(const Rows& rows, FixedPoint fixed, Team& team);

}  // namespace somics::stats
