#include "binning/groups.hpp"

#include <algorithm>
#include <limits>

#include "core/require.hpp"

namespace somics::binning {
namespace {

constexpr Index rows_per_task = 256;
// So many running sums stay in registers, and the compiler makes vectors of them.
constexpr Index lanes = 16;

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
  Matrix<float> by_feature(centers.columns, round_up(centers.rows, lanes));
  for (Index group = 0; group < centers.rows; ++group) {
    for (Index f = 0; f < centers.columns; ++f) by_feature(f, group) = centers(group, f);
  }

  Matrix<std::int32_t> result(values.rows, count);
  team.for_ranges(values.rows, rows_per_task, [&](Index begin, Index end, int) {
    std::vector<float> least(count);
    for (Index row = begin; row < end; ++row) {
      std::ranges::fill(least, std::numeric_limits<float>::infinity());
      const auto best = result.row(row);
      for (Index first = 0; first < centers.rows; first += lanes) {
        float squares[lanes] = {};
        for (Index f = 0; f < values.columns; ++f) {
          const float value = values(row, f);
          const float* center = &by_feature(f, first);
#pragma GCC unroll 1
          for (Index i = 0; i < lanes; ++i) squares[i] += (value - center[i]) * (value - center[i]);
        }
        for (Index i = 0; i < std::min(lanes, centers.rows - first); ++i) {
          if (!(squares[i] < least.back())) continue;
          Index rank = count - 1;
          for (; rank > 0 && squares[i] < least[rank - 1]; --rank) {
            least[rank] = least[rank - 1];
            best[rank] = best[rank - 1];
          }
          least[rank] = squares[i];
          best[rank] = static_cast<std::int32_t>(first + i);
        }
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
  Matrix<float> padded(centers.rows * features, round_up(features, lanes));
  for (Index line = 0; line < padded.rows; ++line) {
    std::copy_n(whiteners.data + line * features, features, padded.row(line).begin());
  }

  Matrix<float> result(choices.rows, choices.columns);
  team.for_ranges(values.rows, rows_per_task, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      for (Index choice = 0; choice < choices.columns; ++choice) {
        const Index group = choices(row, choice);
        for (Index first = 0; first < features; first += lanes) {
          float white[lanes] = {};
          for (Index f = 0; f < std::min(first + lanes, features); ++f) {
            const float offset = values(row, f) - centers(group, f);
            const float* line = &padded(group * features + f, first);
#pragma GCC unroll 1
            for (Index i = 0; i < lanes; ++i) white[i] += offset * line[i];
          }
          float sum = 0;
          for (const float part : white) sum += part * part;
          result(row, choice) += sum;
        }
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
      for (Index f = 0; f < features; ++f) {
        const double weighted = weights.data[place] * offset[f];
        for (Index other = 0; other <= f; ++other) scatter(f, other) += weighted * offset[other];
      }
    }
    for (Index f = 0; f < features; ++f) {
      for (Index other = 0; other < f; ++other) scatter(other, f) = scatter(f, other);
    }
  });
  return result;
}

}  // namespace somics::binning
