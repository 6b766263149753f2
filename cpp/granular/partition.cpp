#include "granular/partition.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "fuzzy_rough/features.hpp"
#include "som/search/search.hpp"

namespace somics::granular {

Partition assign_rows(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team) {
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

void exchange_rows(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team) {
  constexpr int most_passes = 10;
  const auto kernels = simd::kernels<simd::OnlineKernels>();
  const Index count = nodes.count();
  auto labels = assign_rows(table, nodes, team).labels;
  som::OnlineNodes means(nodes.weights(), false);
  means.place(cluster_means(table, labels, count, team));
  std::vector<double> sizes(count);
  for (const Index label : labels) ++sizes[label];

  som::PaddedMatrix row(1, table.columns), costs(1, count);
  bool moved = true;
  for (int pass = 0; pass < most_passes && std::exchange(moved, false); ++pass) {
    for (Index i = 0; i < table.rows; ++i) {
      if (i % 64 == 0) team.checkpoint();
      const Index from = labels[i];
      if (sizes[from] == 1) continue;
      const bool missing =
          read(as_rows(table), {i, 1, 0, table.columns}, {row[0], 1, row.length()});
      kernels.distances(means.against(row[0], {0, count}, missing), costs[0]);
      for (Index k = 0; k < count; ++k) costs[0][k] *= sizes[k] / (sizes[k] + (k == from ? -1 : 1));
      const Index to = kernels.first_minimum(costs[0], costs.length());
      if (costs[0][to] == costs[0][from]) continue;
      const double leave = -1 / --sizes[from], join = 1 / ++sizes[to];
      kernels.pull(means.against(row[0], {from, from + 1}, missing), &leave, false);
      kernels.pull(means.against(row[0], {to, to + 1}, missing), &join, false);
      labels[i] = to;
      moved = true;
    }
  }
  nodes.place(cluster_means(table, labels, count, team));
}

void settle(MatrixView<const double> table, som::OnlineNodes& nodes, Team& team) {
  constexpr int most_rounds = 10;
  constexpr double least_gain = 1e-5;
  Partition now = assign_rows(table, nodes, team);
  for (int round = 0; round < most_rounds; ++round) {
    nodes.place(cluster_means(table, now.labels, nodes.count(), team));
    const Partition before = std::exchange(now, assign_rows(table, nodes, team));
    if (now.labels == before.labels || now.squared_error > (1 - least_gain) * before.squared_error)
      return;
  }
}

}  // namespace somics::granular
