// The steps of the fuzzy-rough sweeps down a table. Each takes a strip of one row, and the same
// strip of its class's statistics: every pointer is to `count` numbers, one per feature. A missing
// value changes nothing.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// Adjacent features of one row. A value's position on [0, 1] is a = (value - low) * inverse_range.
struct Strip {
  Index count;
  const double *values, *low, *inverse_range;
};

struct GranuleKernels {
  // Adds 1 to `sizes`, a to `sums`, and its square to `squares`.
  void (*add_moments)(Strip, double* sizes, double* sums, double* squares);
  // Writes each squared z-score to `squares`, and 1 to `counted` where the value is observed and
  // its precision (1 / variance) is above 0.
  void (*score)(Strip, const double* means, const double* precisions, double* squares,
                double* counted);
  // `membership` is the row's. Keeps the least membership - a, the greatest membership + a, and the
  // highest a.
  void (*track_extremes)(Strip, double membership, double* least, double* greatest,
                         double* highest);
  // Adds min(1, a + 1 + least) to `lower`, and max(0, greatest - 1 - a) to `upper`.
  void (*add_order_approximations)(Strip, const double* least, const double* greatest,
                                   double* lower, double* upper);
};

}  // namespace somics::simd
