#include "neighborly/describe.hpp"

#include <cmath>

namespace somics::neighborly {

Description describe_regions(const Labelled<double>& objects, std::span<const Index> attributes,
                             std::span<const std::int32_t> region_of_row, Index regions) {
  const Matrix<double> unknown(regions, std::ssize(attributes), NAN);
  Description result{{regions, objects.class_count}, unknown, unknown};
  for (Index row = 0; row < objects.values.rows; ++row) {
    const Index region = region_of_row[row];
    if (region < 0) continue;
    ++result.counts(region, objects.classes[row]);
    for (Index a = 0; a < unknown.columns; ++a) {
      const double value = objects.values(row, attributes[a]);
      if (std::isnan(value)) continue;
      double &low = result.lows(region, a), &high = result.highs(region, a);
      low = low < value ? low : value;
      high = high > value ? high : value;
    }
  }
  return result;
}

}  // namespace somics::neighborly
