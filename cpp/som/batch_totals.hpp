// What one batch epoch learns from some rows. The totals of two sets of rows simply add.
#pragma once

#include "som/search/search.hpp"
#include "stats/exact_sum.hpp"
#include "stats/sums.hpp"

namespace somics::som {

struct BatchTotals {
  std::vector<NodeIndex> winners;
  Matrix<std::int64_t> sums;  // per winner; see stats::GroupSums
  stats::ExactSum squared_distances;
};

BatchTotals batch_totals(const Rows& rows, MatrixView<const double> weights,
                         std::span<const NodeIndex> hints, stats::FixedPoint fixed, bool missing,
                         Team& team);

}  // namespace somics::som
