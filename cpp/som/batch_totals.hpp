// What one batch epoch learns from some rows. The totals of two sets of rows simply add.
#pragma once

#include "som/search/search.hpp"
#include "stats/exact_sum.hpp"
#include "stats/sums.hpp"

namespace somics::som {

struct BatchTotals {
  std::vector<NodeIndex> winners;  // per row
  Matrix<std::int64_t> sums;       // a row per node, of the rows that it wins; see stats::GroupSums
  stats::ExactSum squared_distances;  // from the rows to their winners
};

// `weights` is nodes x features, and `hints` is as in SearchOptions. `missing` says whether the
// table that these rows are from lacks a value, and so needs a count for each feature.
BatchTotals batch_totals(const Rows& rows, MatrixView<const double> weights,
                         std::span<const NodeIndex> hints, stats::FixedPoint fixed, bool missing,
                         Team& team);

}  // namespace somics::som
