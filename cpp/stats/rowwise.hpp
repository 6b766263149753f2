// What is computed from each row alone.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"

namespace somics::stats {

// Rows x 2: the offset and scale (see Rows::scaling) that give each row length 1, after centring it
// if asked.
// A row with missing values gets the length that its observed share of the features would have.
// The scale of a row with no direction is NaN, so it reads as wholly missing.
Matrix<double> unit_scaling(const Rows& rows, bool center, Team& team);

// A hash of each row's values. Sorting by it orders rows by their content alone.
std::vector<std::uint64_t> row_hashes(const Rows& rows, std::uint64_t seed, Team& team);

}  // namespace somics::stats
