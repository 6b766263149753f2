#include "fuzzy_rough/granules.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "core/dispatch.hpp"

namespace somics::fuzzy_rough {
namespace {

// A class's variance counts as at least this share of the feature's, so that a feature on which a
// class happens to agree cannot outweigh all others.
constexpr double variance_floor = 0.01;

void turn_into_means(Matrix<double>& sums, const Matrix<double>& sizes) {
  std::ranges::transform(sums.values, sizes.values, sums.values.begin(), std::divides{});
}

// Fills in the classes' sizes and means. Returns 1 / variance per class and feature, or 0 for a
// constant feature.
Matrix<double> measure_classes(const ScaledTable& scaled, DecisionClasses& classes, Team& team) {
  Matrix<double>& sizes = classes.sizes;
  Matrix<double>& sums = classes.means;
  Matrix<double> squares(sums.rows, sums.columns);
  const auto add_moments = simd::kernels<simd::GranuleKernels>().add_moments;
  scaled.sweep(team, [&](Index row, Index f, simd::Strip strip) {
    const Index k = classes.labels[row];
    add_moments(strip, &sizes(k, f), &sums(k, f), &squares(k, f));
  });
  const auto variance = [](double size, double sum, double square) {
    return (square - sum * sum / size) / size;
  };
  Matrix<double> precisions(sums.rows, sums.columns);
  for (Index f = 0; f < sums.columns; ++f) {
    double size = 0, sum = 0, square = 0;
    for (Index k = 0; k < classes.count; ++k) {
      size += sizes(k, f), sum += sums(k, f), square += squares(k, f);
    }
    const double floor = variance_floor * variance(size, sum, square);
    for (Index k = 0; floor > 0 && k < classes.count; ++k) {
      precisions(k, f) = 1 / std::max(floor, variance(sizes(k, f), sums(k, f), squares(k, f)));
    }
  }
  turn_into_means(sums, sizes);
  return precisions;
}

// The closed form of approximations.cpp, for every class at once.
void sum_order(const ScaledTable& scaled, const DecisionClasses& classes, Granules& sums,
               Team& team) {
  const Index features = scaled.table.columns;
  Matrix<double> least(classes.count, features, infinity);
  Matrix<double> greatest(classes.count, features), highest(classes.count, features, -infinity);
  const auto kernels = simd::kernels<simd::GranuleKernels>();
  scaled.sweep(team, [&](Index row, Index f, simd::Strip strip) {
    const Index k = classes.labels[row];
    kernels.track_extremes(strip, classes.membership[row], &least(k, f), &greatest(k, f),
                           &highest(k, f));
  });
  // Rows outside a class have d = 0. The highest of them may give the least d - a; their d + a is
  // at most 1, which leaves the upper approximation alone.
  for (Index f = 0; f < features; ++f) {
    double before = -infinity, after = -infinity;
    for (Index k = 0, back = classes.count - 1; back >= 0; ++k, --back) {
      least(k, f) = std::min(least(k, f), -before);
      least(back, f) = std::min(least(back, f), -after);
      before = std::max(before, highest(k, f));
      after = std::max(after, highest(back, f));
    }
  }
  scaled.sweep(team, [&](Index row, Index f, simd::Strip strip) {
    const Index k = classes.labels[row];
    kernels.add_order_approximations(strip, &least(k, f), &greatest(k, f), &sums.lower(k, f),
                                     &sums.upper(k, f));
  });
}

// The sweeps of approximations.cpp, for every class at once. The nearest row of another class has
// d = 0 and hides all rows behind it from the lower approximation, so one running value serves.
void sum_triangular(std::span<const Point> points, const DecisionClasses& classes, Index feature,
                    Granules& sums) {
  const Index count = std::ssize(points);
  // The rows lie far apart in memory, so each is looked up once.
  std::vector<std::int32_t> labels(count);
  std::vector<double> membership(count), lower(count, 1), upper(count, 0);
  for (Index i = 0; i < count; ++i) {
    labels[i] = classes.labels[points[i].row];
    membership[i] = classes.membership[points[i].row];
  }
  for (const Index step : {1, -1}) {
    std::vector<double> peaks(classes.count, -infinity);  // the greatest d + p so far
    double trough = infinity, last_position = -infinity;  // the least d - p so far
    Index last_class = -1;
    for (Index i = step > 0 ? 0 : count - 1; i >= 0 && i < count; i += step) {
      const Index k = labels[i];
      const double p = step * points[i].position, d = membership[i];
      const double other[] = {-last_position, infinity};  // a branch here is unpredictable
      trough = std::min(trough, std::min(other[k == last_class], d - p));
      peaks[k] = std::max(peaks[k], d + p);
      lower[i] = std::min(lower[i], trough + p);
      upper[i] = std::max(upper[i], peaks[k] - p);
      last_class = k, last_position = p;
    }
  }
  std::vector<double> lower_sums(classes.count), upper_sums(classes.count);
  for (Index i = 0; i < count; ++i) {
    lower_sums[labels[i]] += lower[i];
    upper_sums[labels[i]] += upper[i];
  }
  for (Index k = 0; k < classes.count; ++k) {
    sums.lower(k, feature) = lower_sums[k];
    sums.upper(k, feature) = upper_sums[k];
  }
}

}  // namespace

DecisionClasses fuzzify(const ScaledTable& scaled, std::span<const std::int32_t> labels,
                        Index count, Team& team) {
  const Index rows = scaled.table.rows, features = scaled.table.columns;
  DecisionClasses classes{
      count, labels, std::vector<double>(rows), {count, features}, {count, features}};
  const Matrix<double> precisions = measure_classes(scaled, classes, team);
  const auto score = simd::kernels<simd::GranuleKernels>().score;
  team.for_ranges(rows, ceil_div(1 << 18, features), [&](Index begin, Index end, int) {
    Eigen::ArrayXd squares(features), counted(features);
    for (Index row = begin; row < end; ++row) {
      const Index k = labels[row];
      score(scaled.strip(row, 0, features), &classes.means(k, 0), &precisions(k, 0), squares.data(),
            counted.data());
      classes.membership[row] = 1 / (1 + squares.sum() / std::max(counted.sum(), 1.0));
    }
  });
  return classes;
}

Granules granulate(const ScaledTable& scaled, const DecisionClasses& classes, Relation relation,
                   Team& team) {
  Granules granules{{classes.count, scaled.table.columns}, {classes.count, scaled.table.columns}};
  if (relation == Relation::order) {
    sum_order(scaled, classes, granules, team);
  } else {
    for_each_feature(scaled, team, [&](Index feature, std::span<Point> points) {
      sort_by_position(points);
      standardize(points);
      sum_triangular(points, classes, feature, granules);
    });
  }
  turn_into_means(granules.lower, classes.sizes);
  turn_into_means(granules.upper, classes.sizes);
  return granules;
}

}  // namespace somics::fuzzy_rough
