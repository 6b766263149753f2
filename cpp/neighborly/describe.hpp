// What a region's members have in common.
#pragma once

#include "neighborly/objects.hpp"

namespace somics::neighborly {

struct Description {
  Matrix<std::int32_t> counts;  // regions x classes
  Matrix<double> lows, highs;   // regions x attributes; NaN where no member has a value
};

Description describe_regions(const Labelled<double>& objects, std::span<const Index> attributes,
                             std::span<const std::int32_t> region_of_row, Index regions);

}  // namespace somics::neighborly
