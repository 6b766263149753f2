#include "fuzzy_rough/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace somics::fuzzy_rough {

ScaledTable::ScaledTable(MatrixView<const double> table, Team& team)
    : table(table), low(table.columns, infinity), inverse_range(table.columns) {
  std::vector<double> high(table.columns, -infinity);
  sweep(team, [&](Index row, Index first, simd::Strip strip) {
    for (Index f = first; f < first + strip.count; ++f) {
      const double value = table(row, f);
      low[f] = value < low[f] ? value : low[f];  // both pass over a NaN
      high[f] = value > high[f] ? value : high[f];
    }
  });
  for (Index f = 0; f < table.columns; ++f) {
    if (std::isnormal(high[f] - low[f])) inverse_range[f] = 1 / (high[f] - low[f]);
  }
}

void for_each_feature(const ScaledTable& scaled, Team& team,
                      const std::function<void(Index, std::span<Point>)>& body) {
  constexpr Index group = 8;  // the features of one cache line
  const auto [_, rows, features] = scaled.table;
  std::vector<std::vector<Point>> scratch(team.size());
  team.for_ranges(features, group, [&, rows = rows](Index begin, Index end, int worker) {
    scratch[worker].resize(std::max<std::size_t>(scratch[worker].size(), rows * (end - begin)));
    const MatrixView<Point> points{scratch[worker].data(), end - begin, rows};
    Index counts[group] = {};
    for (Index row = 0; row < rows; ++row) {
      const Index ahead = std::min(row + 16, rows - 1);  // the CPU does not foresee such strides
      __builtin_prefetch(&scaled.table(ahead, begin));
      __builtin_prefetch(&scaled.table(ahead, end - 1));
      for (Index i = 0; i < end - begin; ++i) {
        const double position = scaled(row, begin + i);
        if (observed(position)) points(i, counts[i]++) = {position, row};
      }
    }
    for (Index i = 0; i < end - begin; ++i) {
      team.checkpoint();
      body(begin + i, points.row(i).first(counts[i]));
    }
  });
}

void sort_by_position(std::span<Point> points) {
  // Dealing the points into buckets by position leaves few of them out of order.
  const Index buckets = 2 * std::ssize(points);
  const auto bucket = [&](Point point) { return static_cast<Index>(point.position * buckets); };
  const std::vector<Point> unsorted(points.begin(), points.end());
  std::vector<std::uint32_t> ends(buckets + 1);
  for (const Point point : unsorted) ++ends[bucket(point)];
  const bool crowded = std::ranges::max(ends) > 32;
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::uint32_t{0});
  for (const Point point : unsorted) points[ends[bucket(point)]++] = point;

  for (Index i = 0, begin = 0; crowded && i <= buckets; begin = ends[i++]) {
    if (ends[i] - begin <= 32) continue;
    std::ranges::stable_sort(points.subspan(begin, ends[i] - begin), {}, &Point::position);
  }
  for (Index i = 1; i < std::ssize(points); ++i) {
    const Point point = points[i];
    Index place = i;
    for (; place > 0 && point.position < points[place - 1].position; --place) {
      points[place] = points[place - 1];
    }
    points[place] = point;
  }
}

void standardize(std::span<Point> points) {
  double sum = 0, squares = 0;
  for (const Point point : points) {
    sum += point.position;
    squares += point.position * point.position;
  }
  // Positions span [0, 1], so a variance is 0 or at least 1 / 2m, and nothing is lost to rounding.
  const double count = std::ssize(points), variance = (squares - sum * sum / count) / count;
  const double inverse_deviation = variance > 0 ? 1 / std::sqrt(variance) : 0;
  for (Point& point : points) point.position *= inverse_deviation;
}

}  // namespace somics::fuzzy_rough
