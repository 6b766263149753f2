// Rows divided among the nodes, none of which is left empty. `table` is rows x features, with NaN
// for a missing value, and `nodes` has a node per cluster.
#pragma once

#include <vector>

#include "som/online_nodes.hpp"

namespace somics::granular {

inline Rows as_rows(MatrixView<const double> table) {
  return {table.data, false, table.rows, table.columns};
}

struct Partition {
  std::vector<std::int32_t> labels;  // per row: its node
  double squared_error;              // the sum of the rows' squared distances to their nodes
};

// Gives each row to its nearest node. A node that gets none moves to the row that is farthest from
// its own, so one stays empty only if there are fewer distinct rows than nodes.
Partition assign_rows(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

// Returns count x features: the mean of each cluster's observed values, or NaN. `labels` holds each
// row's cluster, from 0 to count - 1.
Matrix<double> cluster_means(MatrixView<const double> table, std::span<const std::int32_t> labels,
                             Index count, Team& team);

// Returns the mean of each feature's observed values, or 0.
std::vector<double> feature_means(MatrixView<const double> table, Team& team);

// Hartigan's rule: moves single rows to other clusters while that lowers the squared error. With
// many features a row is much of its own cluster's mean, and no nearer mean can ever draw it away.
// The nodes end at the clusters' means.
void exchange_rows(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

// Moves the nodes to the means of their rows, a few times while that still gains anything.
void settle(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

}  // namespace somics::granular
