#include "som/search/exact_search.hpp"

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "som/search/node_table.hpp"

namespace somics::som {
namespace {

// Calls visit(row, squares, gaps) with a row's squared distance to each node, over the features
// that it has, and the number that it lacks.
template <class Visit>
void measure_all(const Rows& rows, MatrixView<const double> weights, Team& team, Visit visit) {
  constexpr Index slice = 512;  // features at a time, so that several rows share a cached node
  const auto continue_distances = simd::kernels<simd::RowKernels>().continue_distances;
  const Index features = rows.features, count = weights.rows;
  const Index stride = round_up(features, simd::row_padding);
  auto nodes = padded_weights(weights);

  const Index grain = std::clamp<Index>((1 << 16) / count, 1, 8);
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int) {
    std::vector<double> state(8 * grain * count), squares(grain * count);
    std::vector<Index> gaps(grain);
    BatchReader whole(grain, slice), last(grain, (features - 1) % slice + 1);
    for (Index first = 0; first < features; first += slice) {
      const bool is_last = first + slice >= features;
      BatchReader& reader = is_last ? last : whole;  // the last needs its own padding
      const auto batch =
          reader.read(rows, {begin, end - begin, first, std::min(slice, features - first)});
      continue_distances(batch, {&nodes[first], count, batch.features, stride}, state.data(),
                         is_last ? squares.data() : nullptr);
      for (Index i = 0; reader.missing() && i < batch.rows; ++i) {
        const double* row = batch.values + i * batch.stride;
        gaps[i] += std::count_if(row, row + batch.features, [](double x) { return std::isnan(x); });
      }
    }
    for (Index row = begin; row < end; ++row) {
      visit(row, &squares[(row - begin) * count], gaps[row - begin]);
    }
  });
}

}  // namespace

Matches exact_search(const Rows& rows, MatrixView<const double> weights,
                     std::span<const NodeIndex> excluded, Team& team) {
  Matches matches{std::vector<NodeIndex>(rows.count), std::vector<double>(rows.count)};
  measure_all(rows, weights, team, [&](Index row, const double* squares, Index gaps) {
    Nearest nearest;
    for (NodeIndex node = 0; node < weights.rows; ++node) {
      if (excluded.empty() || node != excluded[row]) nearest.offer(node, squares[node]);
    }
    nearest.finish(rows, gaps);
    matches.winners[row] = nearest.node;
    matches.squared_distances[row] = nearest.square;
  });
  return matches;
}

Matrix<double> squared_distances(const Rows& rows, MatrixView<const double> weights, Team& team) {
  Matrix<double> all(rows.count, weights.rows);
  measure_all(rows, weights, team, [&](Index row, const double* squares, Index gaps) {
    for (NodeIndex node = 0; node < weights.rows; ++node) {
      Nearest alone;
      alone.offer(node, squares[node]);
      alone.finish(rows, gaps);
      all(row, node) = alone.square;
    }
  });
  return all;
}

}  // namespace somics::som
