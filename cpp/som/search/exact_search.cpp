#include "som/search/exact_search.hpp"

#include <numeric>

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "som/search/node_table.hpp"

namespace somics::som {

void exact_search(const Rows& rows, MatrixView<const double> weights,
                  std::span<const NodeIndex> excluded, Team& team, const Visitor& visit) {
  const auto squared_distances = simd::kernels<simd::RowKernels>().squared_distances;
  const auto nodes = padded_weights(weights);
  std::vector<NodeIndex> all(weights.rows), row_zero(weights.rows);
  std::iota(all.begin(), all.end(), 0);

  const Index grain = ceil_div(1 << 20, weights.size() + 64);
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int worker) {
    std::vector<double> squares(weights.rows);
    const auto search = [&](simd::Batch batch, Index first, bool missing) {
      for (RowIndex i = first; i < first + batch.rows; ++i, batch.values += batch.stride) {
        squared_distances(batch, nodes.data(), row_zero.data(), all.data(), weights.rows,
                          squares.data());
        Nearest nearest;
        for (const NodeIndex node : all) {
          if (excluded.empty() || node != excluded[i]) nearest.offer(node, squares[node]);
        }
        const Index gaps = std::count_if(batch.values, batch.values + (missing ? rows.features : 0),
                                         [](double x) { return std::isnan(x); });
        nearest.finish(rows.features, gaps);
        visit({{batch.values, 1, batch.features, batch.stride}, &i, &nearest.node, &nearest.square},
              worker);
      }
    };
    for_batches(rows, {begin, end - begin, 0, rows.features}, search);
  });
}

}  // namespace somics::som
