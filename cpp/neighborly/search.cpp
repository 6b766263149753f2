#include "neighborly/search.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "neighborly/box_tree.hpp"

namespace somics::neighborly {
namespace {

// Maps an attribute to float32, in radii from its median. The map never reverses an order, so a
// row inside a box is inside the mapped box: the tree can only find too many.
struct Axis {
  Index attribute;
  double center, scale;
  double spread;  // the interdecile range, in radii

  float operator()(double value) const {
    return static_cast<float>(std::clamp((value - center) * scale, -1e30, 1e30));
  }
};

// The widest first, as they exclude most rows.
std::vector<Axis> choose_axes(MatrixView<const double> rows, std::span<const double> radii) {
  std::vector<Axis> axes;
  std::vector<double> sample;
  for (Index a = 0; a < rows.columns; ++a) {
    sample.clear();
    for (Index row = 0; row < rows.rows; row += ceil_div(rows.rows, 128)) {
      if (!std::isnan(rows(row, a))) sample.push_back(rows(row, a));
    }
    if (sample.empty()) sample.push_back(0);
    std::ranges::sort(sample);
    const auto decile = [&](Index k) { return sample[sample.size() * k / 10]; };
    const double scale = std::isnormal(1 / radii[a]) ? 1 / radii[a] : 1;
    axes.push_back({a, decile(5), scale, (decile(9) - decile(1)) * scale});
  }
  std::ranges::stable_sort(axes, std::greater{}, &Axis::spread);
  return axes;
}

BoxTree build_tree(MatrixView<const double> rows, std::span<const Axis> axes, Team& team) {
  Matrix<float> points(rows.rows, rows.columns);
  team.for_ranges(rows.rows, 1024, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      for (Index a = 0; a < rows.columns; ++a) {
        points(row, a) = axes[a](rows(row, axes[a].attribute));
      }
    }
  });
  return {points, team};
}

bool are_neighbors(std::span<const double> a, std::span<const double> b,
                   std::span<const double> radii) {
  bool apart = false;
  for (std::size_t i = 0; i < radii.size(); ++i) apart |= std::abs(a[i] - b[i]) > radii[i];
  return !apart;
}

}  // namespace

Neighbors find_neighbors(MatrixView<const double> rows, MatrixView<const double> queries,
                         std::span<const double> radii, std::int32_t max_pairs, Team& team) {
  const auto axes = choose_axes(rows, radii);
  const BoxTree tree = build_tree(rows, axes, team);
  // In the tree's order, successive queries find their blocks in the cache.
  const bool own_rows = queries.data == rows.data && queries.rows == rows.rows;
  const auto query_at = [&](Index step) { return own_rows ? tree.order()[step] : step; };

  constexpr Index grain = 32;
  Neighbors neighbors{std::vector<std::int32_t>(queries.rows + 1), {}};
  std::vector<std::vector<std::int32_t>> found_by_task(ceil_div(queries.rows, grain));
  std::atomic<Index> pairs = 0;
  team.for_ranges(queries.rows, grain, [&](Index begin, Index end, int) {
    std::vector<std::int32_t> found;
    std::vector<float> low(rows.columns), high(rows.columns);
    for (Index step = begin; step < end; ++step) {
      const auto query = queries.row(query_at(step));
      for (Index a = 0; a < rows.columns; ++a) {
        // A gap just over the radius can round down to it.
        const double reach = radii[axes[a].attribute] * (1 + 0x1p-50);
        low[a] = axes[a](query[axes[a].attribute] - reach);
        high[a] = axes[a](query[axes[a].attribute] + reach);
      }
      const Index before = std::ssize(found);
      tree.search(low.data(), high.data(), [&](std::int32_t row) {
        if (are_neighbors(rows.row(row), query, radii)) found.push_back(row);
      });
      std::sort(found.begin() + before, found.end());
      neighbors.starts[query_at(step) + 1] = std::ssize(found) - before;
    }
    if ((pairs += std::ssize(found)) > max_pairs) {
      throw std::length_error("radius gives more than max_pairs pairs of neighbours");
    }
    found_by_task[begin / grain].assign(found.begin(), found.end());
  });

  std::partial_sum(neighbors.starts.begin(), neighbors.starts.end(), neighbors.starts.begin());
  neighbors.rows.resize(pairs);
  team.for_ranges(queries.rows, grain, [&](Index begin, Index end, int) {
    auto found = found_by_task[begin / grain].begin();
    for (Index step = begin; step < end; ++step) {
      const Index start = neighbors.starts[query_at(step)];
      const Index count = neighbors.starts[query_at(step) + 1] - start;
      found = std::ranges::copy_n(found, count, neighbors.rows.begin() + start).in;
    }
  });
  return neighbors;
}

}  // namespace somics::neighborly
