// The steps of the fuzzy-rough sweeps down a table. Each takes a strip of one row, and the same
// strip of its class's statistics. A missing value changes nothing.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// Position a of a value is (value - low) * unit.
struct Strip {
  Index count;
  const double *values, *low, *unit;
};

struct GranuleKernels {
  void (*add_moments)(Strip, double* sizes, double* sums, double* squares);
  // Writes each squared z-score, and 1 where it counts: observed, and with a precision above 0.
  void (*score)(Strip, const double* means, const double* precisions, double* squares,
                double* counted);
  // Keeps the least membership - a, the greatest membership + a, and the highest a.
  void (*track_extremes)(Strip, double membership, double* least, double* greatest,
                         double* highest);
  // Adds min(1, a + 1 + least) to `lower`, and max(0, greatest - 1 - a) to `upper`.
  void (*add_order_approximations)(Strip, const double* least, const double* greatest,
                                   double* lower, double* upper);
};

}  // namespace somics::simd
