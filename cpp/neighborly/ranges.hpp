// What a region's members have in common: the stuff of its rule.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics::neighborly {

// `values` is rows x attributes, and `region_of_row` has a number below `regions` for each, or -1.
// Returns regions x (attributes x 2): the lowest and the highest value among the members, or NaN
// where none has a value.
Matrix<double> member_ranges(MatrixView<const double> values,
                             std::span<const std::int32_t> region_of_row, Index regions);

}  // namespace somics::neighborly
