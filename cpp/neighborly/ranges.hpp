// What a region's members have in common: the stuff of its rule.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics::neighborly {

// A row per region: for each attribute in turn, the lowest and the highest value among the members.
// Both are NaN where no member has a value.
Matrix<double> member_ranges(MatrixView<const double> values,
                             std::span<const std::int32_t> region_of_row, Index regions);

}  // namespace somics::neighborly
