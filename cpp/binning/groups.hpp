// The loops of a mixture with many groups, in which each row is compared with only a few.
// Every sum has a fixed order, so the number of threads changes no bit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::binning {

using Values = MatrixView<const float>;          // rows x features
using Choices = MatrixView<const std::int32_t>;  // rows x choices: the groups of each row

// Returns each row's `count` nearest `centers` (groups x features), the nearest first.
Matrix<std::int32_t> nearest(Values values, Values centers, Index count, Team& team);

// Returns |(row - center) * whitener|^2 for each row and each of its choices. `whiteners` holds an
// upper triangular matrix, features x features, in each of its rows.
Matrix<float> squared_distances(Values values, Choices choices, Values centers, Values whiteners,
                                Team& team);

struct Moments {
  std::vector<double> totals;  // each group's weight
  Matrix<double> means;        // groups x features; 0 for a group of no weight
  Matrix<double> scatters;     // groups x features^2: weighted sums of products about the mean
};

// Sums up the groups. A row is in each of its choices with the weight in the same place of
// `weights`.
Moments moments(Values values, Choices choices, Values weights, Index groups, Team& team);

}  // namespace somics::binning
