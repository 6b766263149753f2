// Smaller stand-ins for a large table, for the starts to learn from. `table` is rows x features,
// with NaN for a missing value.
#pragma once

#include <optional>

#include "core/random.hpp"
#include "core/team.hpp"

namespace somics::granular {

// Returns `count` of the rows, drawn without replacement.
Matrix<double> draw_rows(MatrixView<const double> table, Index count, Random& random);

// A narrower table with the same distances between its rows, if the table is wide enough for that
// to pay. The most variable features stay, as do those that lack a value. All others are replaced
// by the rows' principal coordinates in them. With `unit`, for rows of length 1, the rows keep
// their lengths too.
std::optional<Matrix<double>> fold_features(MatrixView<const double> table, bool unit, Team& team);

}  // namespace somics::granular
