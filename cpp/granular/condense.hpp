// Smaller stand-ins for a large table, for the starts to learn from.
#pragma once

#include <optional>

#include "core/random.hpp"
#include "core/team.hpp"

namespace somics::granular {

// Some rows, drawn without replacement.
Matrix<double> draw_rows(MatrixView<const double> table, Index count, Random& random);

// A narrower table with the same distances between its rows, if the table is wide enough for that
// to pay. The most variable features stay, as do those that lack a value. All others are replaced
// by the rows' principal coordinates in them. With `unit`, the rows keep their lengths too.
std::optional<Matrix<double>> fold_features(MatrixView<const double> table, bool unit, Team& team);

}  // namespace somics::granular
