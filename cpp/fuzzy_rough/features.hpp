// A table seen feature by feature, each scaled to [0, 1] whatever its units. NaN is missing.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"
#include "simd/granules.hpp"

namespace somics::fuzzy_rough {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

inline bool observed(double value) { return value == value; }
inline double or_zero(double value) { return observed(value) ? value : 0; }

// `table` is rows x features, and must outlive this view of it.
struct ScaledTable {
  ScaledTable(MatrixView<const double> table, Team& team);

  // A value's position on [0, 1].
  double operator()(Index row, Index feature) const {
    return (table(row, feature) - low[feature]) * inverse_range[feature];
  }

  // The features [begin, end) of a row.
  simd::Strip strip(Index row, Index begin, Index end) const {
    return {end - begin, &table(row, begin), &low[begin], &inverse_range[begin]};
  }

  // Runs body(row, first feature, strip) for each row in turn, within each strip of features. The
  // strips run in parallel, so a sum per feature has the same order on any number of threads.
  template <class Body>
  void sweep(Team& team, Body body) const {
    constexpr Index width = 512;  // long enough to prefetch, and its sums stay in the cache
    team.for_ranges(table.columns, width, [&](Index begin, Index end, int) {
      for (Index row = 0; row < table.rows; ++row) {
        if (row % 4096 == 4095) team.checkpoint();
        body(row, begin, strip(row, begin, end));
      }
    });
  }

  MatrixView<const double> table;
  std::vector<double> low;            // per feature: its least value
  std::vector<double> inverse_range;  // per feature: 1 / range, or 0 for a constant feature
};

// One observed value of a feature: its position on [0, 1], and its row in the table.
struct Point {
  double position;
  Index row;
};

// Runs body(feature, points) for each feature, in parallel. The points are in row order.
void for_each_feature(const ScaledTable& scaled, Team& team,
                      const std::function<void(Index feature, std::span<Point> points)>& body);

// Sorts m positions in [0, 1]: in linear time where they are spread out, and never above m log m.
void sort_by_position(std::span<Point> points);

// Counts the positions in standard deviations, the half-width of the triangular relation.
void standardize(std::span<Point> points);

}  // namespace somics::fuzzy_rough
