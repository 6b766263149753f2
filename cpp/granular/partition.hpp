// Rows divided among the nodes, none of which is left empty.
#pragma once

#include <vector>

#include "som/online_nodes.hpp"

namespace somics::granular {

inline Rows as_rows(MatrixView<const double> table) {
  return {table.data, false, table.rows, table.columns};
}

struct Partition {
  std::vector<std::int32_t> labels;
  double squared_error;
};

// Gives each row to its nearest node. A node that gets none moves to the row that is farthest from
// its own, so one stays empty only if there are fewer distinct rows than nodes.
Partition divide(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

// The mean of each cluster's observed values, or NaN.
Matrix<double> cluster_means(MatrixView<const double> table, std::span<const std::int32_t> labels,
                             Index count, Team& team);

// The mean of each feature's observed values, or 0.
std::vector<double> feature_means(MatrixView<const double> table, Team& team);

// Hartigan's rule: moves single rows to other clusters while that lowers the squared error. With
// many features a row is much of its own cluster's mean, and no nearer mean can ever draw it away.
void exchange_rows(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

// Moves the nodes to the means of their rows, a few times while that still gains anything.
void settle(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team);

}  // namespace somics::granular
