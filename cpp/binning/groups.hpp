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

// Returns rows x count: each row's nearest `centers` (groups x features), the nearest first.
Matrix<std::int32_t> nearest(Values values, Values centers, Index count, Team& team);

// Returns rows x choices: |(row - center) * whitener|^2. `centers` is groups x features, and
// `whiteners` groups x features^2, with an upper triangular matrix in each row.
Matrix<float> squared_distances(Values values, Choices choices, Values centers, Values whiteners,
                                Team& team);

struct Moments {
  std::vector<double> totals;  // each group's weight
  Matrix<double> means;        // groups x features; 0 for a group of no weight
  Matrix<double> scatters;     // groups x features^2: weighted sums of products about the mean
};

// Sums up so many `groups`. `weights` is rows x choices: that of a row in each of its groups.
Moments moments(Values values, Choices choices, Values weights, Index groups, Team& team);

}  // namespace somics::binning
