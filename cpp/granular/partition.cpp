#include "granular/partition.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "fuzzy_rough/features.hpp"
#include "som/search/search.hpp"

namespace somics::granular {

Partition divide(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team) {
  for (Index moves = 0;; ++moves) {
    auto [labels, squares] = som::find_winners(as_rows(table), nodes.weights(), {}, team);
    require(std::ranges::min(labels) >= 0, "expected a value in each row");
    std::vector<Index> sizes(nodes.count());
    double error = 0;
    for (Index row = 0; row < table.rows; ++row) {
      ++sizes[labels[row]];
      error += squares[row];
    }
    const Index empty = std::ranges::find(sizes, 0) - sizes.begin();
    if (empty == nodes.count() || error == 0 || moves == 2 * nodes.count()) {
      return {std::move(labels), error};
    }
    const Index farthest = std::ranges::max_element(squares) - squares.begin();
    nodes.place({&table(farthest, 0), 1, table.columns}, empty);
  }
}

Matrix<double> cluster_means(MatrixView<const double> table, std::span<const std::int32_t> labels,
                             Index count, Team& team) {
  Matrix<double> sums(count, table.columns), sizes = sums;
  for (Index row = 0; row < table.rows; ++row) {
    if (row % 256 == 0) team.checkpoint();
    for (Index f = 0; f < table.columns; ++f) {
      sums(labels[row], f) += fuzzy_rough::or_zero(table(row, f));
      sizes(labels[row], f) += fuzzy_rough::observed(table(row, f)) ? 1.0 : 0.0;
    }
  }
  std::ranges::transform(sums.values, sizes.values, sums.values.begin(), std::divides{});
  return sums;
}

std::vector<double> feature_means(MatrixView<const double> table, Team& team) {
  auto means = cluster_means(table, std::vector<std::int32_t>(table.rows), 1, team).values;
  std::ranges::transform(means, means.begin(), fuzzy_rough::or_zero);
  return means;
}

Partition settle(MatrixView<const double> table, som::OnlineNodes& nodes, int rounds, Team& team) {
  Partition partition = divide(table, nodes, team);
  for (int round = 0; round < rounds; ++round) {
    nodes.place(cluster_means(table, partition.labels, nodes.count(), team));
    const Partition before = std::exchange(partition, divide(table, nodes, team));
    if (partition.labels == before.labels ||
        partition.squared_error > (1 - 1e-5) * before.squared_error)
      break;
  }
  return partition;
}

}  // namespace somics::granular
