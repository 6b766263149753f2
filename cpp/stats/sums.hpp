// Sums over rows that no row order, thread count or chunking can change.
//
// Each term is rounded to an integer before it is added, and integer sums are exact. The caller
// picks a FixedPoint under which each term is below 2^51 and each total below 2^63.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"

namespace somics::stats {

// Feature j is summed as (value - centre[j]) * scale[j].
struct FixedPoint {
  std::span<const double> centre, scale;
};

struct Extent {
  std::vector<double> low, high;  // +inf and -inf for a feature with no value
  Index observed_rows = 0;        // those with at least one value
  bool missing = false;
};

Extent measure_extent(const Rows& rows, Team& team);

struct GroupOptions {
  std::span<const std::int32_t> group_of;  // -1 skips a row; empty puts all rows in group 0
  Index groups = 1;
  bool missing = false;  // count the rows of each feature apart
  bool squared = false;
};

// A row per group: the features' sums, then one count, or with `missing` a count per feature.
Matrix<std::int64_t> group_sums(const Rows& rows, FixedPoint fixed, const GroupOptions& options,
                                Team& team);

// The features x features sums of products. A missing value stands at the centre.
Matrix<std::int64_t> product_sums(const Rows& rows, FixedPoint fixed, Team& team);

// The exact sum of the values that are above 0: the sum of digits[k] * 2^(32 k - 1074).
using ExactSum = std::array<__uint128_t, 64>;
ExactSum exact_sum(std::span<const double> values, Team& team);

}  // namespace somics::stats
