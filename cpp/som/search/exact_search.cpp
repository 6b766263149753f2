#include "som/search/exact_search.hpp"

#include <numeric>

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "som/search/node_table.hpp"

namespace somics::som {

Matches exact_search(const Rows& rows, MatrixView<const double> weights,
                     std::span<const NodeIndex> excluded, Team& team) {
  const auto squared_distances = simd::kernels<simd::RowKernels>().squared_distances;
  const auto nodes = padded_weights(weights);
  std::vector<NodeIndex> all(weights.rows), row_zero(weights.rows);
  std::iota(all.begin(), all.end(), 0);

  Matches matches(rows.count);
  const Index grain = ceil_div(1 << 20, weights.size() + 64);
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int) {
    std::vector<double> squares(weights.rows);
    const auto search = [&](simd::Batch batch, Index first, bool missing) {
      for (Index i = first; i < first + batch.rows; ++i, batch.values += batch.stride) {
        squared_distances(batch, nodes.data(), row_zero.data(), all.data(), weights.rows,
                          squares.data());
        Nearest nearest;
        for (const NodeIndex node : all) {
          if (excluded.empty() || node != excluded[i]) nearest.offer(node, squares[node]);
        }
        const Index gaps = std::count_if(batch.values, batch.values + (missing ? rows.features : 0),
                                         [](double x) { return std::isnan(x); });
        nearest.report(rows.features, gaps, matches.winners[i], matches.squared_distances[i]);
      }
    };
    for_batches(rows, {begin, end - begin, 0, rows.features}, search);
  });
  return matches;
}

}  // namespace somics::som
