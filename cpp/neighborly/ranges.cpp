#include "neighborly/ranges.hpp"

#include <cmath>

namespace somics::neighborly {

Matrix<double> member_ranges(MatrixView<const double> values,
                             std::span<const std::int32_t> region_of_row, Index regions) {
  Matrix<double> ranges(regions, 2 * values.columns, NAN);
  for (Index row = 0; row < values.rows; ++row) {
    if (region_of_row[row] < 0) continue;
    const auto range = ranges.row(region_of_row[row]);
    for (Index a = 0; a < values.columns; ++a) {
      const double value = values(row, a);
      if (std::isnan(value)) continue;
      double &low = range[2 * a], &high = range[2 * a + 1];
      low = low < value ? low : value;
      high = high > value ? high : value;
    }
  }
  return ranges;
}

}  // namespace somics::neighborly
