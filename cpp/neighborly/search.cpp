#include "neighborly/search.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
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
  // In the tree's order, the queries of a batch visit the same blocks.
  const bool own_rows = queries.data == rows.data && queries.rows == rows.rows;
  const auto query_at = [&](Index step) { return own_rows ? tree.order()[step] : step; };

  std::vector<std::vector<std::int32_t>> lists(queries.rows);
  std::vector<std::array<std::vector<std::int32_t>, BoxTree::batch_size>> scratch(team.size());
  std::atomic<Index> pairs = 0;
  team.for_ranges(queries.rows, BoxTree::batch_size, [&](Index begin, Index end, int worker) {
    const Index count = end - begin;
    BoxTree::Boxes boxes{{count, rows.columns}, {count, rows.columns}};
    const auto query = [&](Index i) { return queries.row(query_at(begin + i)); };
    for (Index i = 0; i < count; ++i) {
      for (Index a = 0; a < rows.columns; ++a) {
        // A gap just over the radius can round down to it.
        const double reach = radii[axes[a].attribute] * (1 + 0x1p-50);
        boxes.lows(i, a) = axes[a](query(i)[axes[a].attribute] - reach);
        boxes.highs(i, a) = axes[a](query(i)[axes[a].attribute] + reach);
      }
    }
    auto& found = scratch[worker];
    tree.search(boxes, [&](Index i, std::int32_t row) {
      if (are_neighbors(rows.row(row), query(i), radii)) found[i].push_back(row);
    });
    for (Index i = 0; i < count; ++i) {
      if ((pairs += std::ssize(found[i])) > max_pairs) {
        throw std::length_error("radius gives more than max_pairs pairs of neighbours");
      }
      std::ranges::sort(found[i]);
      lists[query_at(begin + i)] = found[i];
      found[i].clear();
    }
  });

  Neighbors neighbors{{0}, {}};
  neighbors.rows.reserve(pairs);
  for (const auto& list : lists) {
    neighbors.rows.insert(neighbors.rows.end(), list.begin(), list.end());
    neighbors.starts.push_back(neighbors.rows.size());
  }
  return neighbors;
}

}  // namespace somics::neighborly
