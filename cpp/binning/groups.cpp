#include "binning/groups.hpp"

#include <algorithm>
#include <limits>

#include "core/dispatch.hpp"
#include "core/require.hpp"
#include "simd/groups.hpp"

namespace somics::binning {
namespace {

constexpr Index rows_per_task = 256;

void check_choices(Values values, Choices choices, Index groups) {
  require(choices.rows == values.rows, "expected choices for each row");
  require(std::all_of(choices.data, choices.data + choices.size(),
                      [&](std::int32_t group) { return 0 <= group && group < groups; }),
          "a choice is out of range");
}

// Lists the places in `choices` that have any weight, by group and then by row.
std::vector<std::vector<Index>> places_by_group(Choices choices, Values weights, Index groups) {
  std::vector<std::vector<Index>> places(groups);
  for (Index place = 0; place < choices.size(); ++place) {
    if (weights.data[place] > 0) places[choices.data[place]].push_back(place);
  }
  return places;
}

}  // namespace

Matrix<std::int32_t> nearest(Values values, Values centers, Index count, Team& team) {
  require(values.columns == centers.columns, "expected centers with the rows' features");
  require(1 <= count && count <= centers.rows, "expected a count from 1 to that of the centers");
  Matrix<float> by_feature(centers.columns, round_up(centers.rows, simd::group_block));
  for (Index group = 0; group < centers.rows; ++group) {
    for (Index f = 0; f < centers.columns; ++f) by_feature(f, group) = centers(group, f);
  }

  const auto distances = simd::kernels<simd::GroupKernels>().distances;
  Matrix<std::int32_t> result(values.rows, count);
  team.for_ranges(values.rows, rows_per_task, [&](Index begin, Index end, int) {
    std::vector<float> least(count), squares(by_feature.columns);
    for (Index row = begin; row < end; ++row) {
      distances(&values(row, 0), values.columns, by_feature.values.data(), by_feature.columns,
                squares.data());
      std::ranges::fill(least, std::numeric_limits<float>::infinity());
      const auto best = result.row(row);
      for (Index group = 0; group < centers.rows; ++group) {
        if (!(squares[group] < least.back())) continue;
        Index rank = count - 1;
        for (; rank > 0 && squares[group] < least[rank - 1]; --rank) {
          least[rank] = least[rank - 1];
          best[rank] = best[rank - 1];
        }
        least[rank] = squares[group];
        best[rank] = static_cast<std::int32_t>(group);
      }
    }
  });
  return result;
}

Matrix<float> squared_distances(Values values, Choices choices, Values centers, Values whiteners,
                                Team& team) {
  const Index features = values.columns;
  require(centers.columns == features, "expected centers with the rows' features");
  require(whiteners.rows == centers.rows && whiteners.columns == features * features,
          "expected a square whitener for each center");
  check_choices(values, choices, centers.rows);
  Matrix<float> padded(centers.rows * features, round_up(features, simd::group_block));
  for (Index line = 0; line < padded.rows; ++line) {
    std::copy_n(whiteners.data + line * features, features, padded.row(line).begin());
  }

  const auto whitened_square = simd::kernels<simd::GroupKernels>().whitened_square;
  Matrix<float> result(choices.rows, choices.columns);
  team.for_ranges(values.rows, rows_per_task, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      for (Index choice = 0; choice < choices.columns; ++choice) {
        const Index group = choices(row, choice);
        result(row, choice) = whitened_square(&values(row, 0), &centers(group, 0), features,
                                              &padded(group * features, 0), padded.columns);
      }
    }
  });
  return result;
}

Moments moments(Values values, Choices choices, Values weights, Index groups, Team& team) {
  check_choices(values, choices, groups);
  require(weights.rows == choices.rows && weights.columns == choices.columns,
          "expected a weight for each choice");
  const Index features = values.columns;
  const auto places = places_by_group(choices, weights, groups);

  const auto add_products = simd::kernels<simd::GroupKernels>().add_products;
  Moments result{std::vector<double>(groups), Matrix<double>(groups, features),
                 Matrix<double>(groups, features * features)};
  team.for_each(groups, [&](Index group, int) {
    if (places[group].empty()) return;
    const auto mean = result.means.row(group);
    double total = 0;
    for (const Index place : places[group]) {
      const double weight = weights.data[place];
      const auto row = values.row(place / choices.columns);
      total += weight;
      for (Index f = 0; f < features; ++f) mean[f] += weight * row[f];
    }
    for (double& sum : mean) sum /= total;
    result.totals[group] = total;

    const MatrixView<double> scatter{result.scatters.row(group).data(), features, features};
    std::vector<double> offset(features);
    for (const Index place : places[group]) {
      const auto row = values.row(place / choices.columns);
      for (Index f = 0; f < features; ++f) offset[f] = row[f] - mean[f];
      add_products(offset.data(), features, weights.data[place], scatter.data);
    }
    for (Index f = 0; f < features; ++f) {
      for (Index other = 0; other < f; ++other) scatter(other, f) = scatter(f, other);
    }
  });
  return result;
}

}  // namespace somics::binning
