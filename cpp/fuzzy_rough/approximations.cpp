#include "fuzzy_rough/approximations.hpp"

#include <algorithm>

#include "core/dispatch.hpp"

namespace somics::fuzzy_rough {
namespace {

// One feature's points: the position p, the membership d and both approximations of each.
struct Column {
  std::vector<double> positions, membership, lower, upper;

  Column(std::span<const Point> points, std::span<const double> row_membership)
      : positions(points.size()),
        membership(points.size()),
        lower(points.size(), 1),
        upper(points.size(), 0) {
    for (Index i = 0; i < size(); ++i) {
      positions[i] = points[i].position;
      membership[i] = row_membership[points[i].row];
    }
  }

  Index size() const { return std::ssize(positions); }

  void compare_pairs(const ApproximationOptions& options, Team& team) {
    constexpr Index block = 1024;  // the rows y stay in the first-level cache
    const auto compare = simd::kernels<simd::PairwiseKernels>().compare;
    for (Index y = 0; y < size(); y += block) {
      team.checkpoint();
      compare({size(), positions.data(), lower.data(), upper.data(), std::min(block, size() - y),
               &positions[y], &membership[y]},
              options.relation, options.connectives);
    }
  }

  // Here 1 - R(x, y) + d(y) splits into a term in x and a term in y, so two numbers serve every x:
  // the least d - p and the greatest d + p.
  void solve_order() {
    double least = infinity, greatest = -infinity;
    for (Index i = 0; i < size(); ++i) {
      least = std::min(least, membership[i] - positions[i]);
      greatest = std::max(greatest, membership[i] + positions[i]);
    }
    for (Index i = 0; i < size(); ++i) {
      lower[i] = std::min(1.0, positions[i] + 1 + least);
      upper[i] = std::max(0.0, greatest - 1 - positions[i]);
    }
  }

  // Here lower(x) = min(d(y) + |p(x) - p(y)|) and upper(x) = max(d(y) - |p(x) - p(y)|): distance
  // transforms, which take one sweep each way along the sorted positions.
  void solve_triangular() {
    lower = upper = membership;
    const auto carry = [&](Index from, Index to, double gap) {
      lower[to] = std::min(lower[to], lower[from] + gap);
      upper[to] = std::max(upper[to], upper[from] - gap);
    };
    for (Index i = 1; i < size(); ++i) carry(i - 1, i, positions[i] - positions[i - 1]);
    for (Index i = size() - 1; i > 0; --i) carry(i, i - 1, positions[i] - positions[i - 1]);
  }
};

}  // namespace

Approximations approximate(const ScaledTable& scaled, std::span<const double> membership,
                           const ApproximationOptions& options, Team& team) {
  const bool pairwise = options.pairwise || options.connectives != Connectives::lukasiewicz;
  const bool triangular = options.relation == Relation::triangular;
  // A feature per row keeps each thread's writes together.
  Approximations result{{scaled.table.columns, scaled.table.rows, missing},
                        {scaled.table.columns, scaled.table.rows, missing}};
  for_each_feature(scaled, team, [&](Index feature, std::span<Point> points) {
    if (triangular && !pairwise) sort_by_position(points);
    if (triangular) standardize(points);
    Column column(points, membership);
    if (pairwise) {
      column.compare_pairs(options, team);
    } else if (triangular) {
      column.solve_triangular();
    } else {
      column.solve_order();
    }
    for (Index i = 0; i < column.size(); ++i) {
      result.lower(feature, points[i].row) = column.lower[i];
      result.upper(feature, points[i].row) = column.upper[i];
    }
  });
  return result;
}

}  // namespace somics::fuzzy_rough
