// A row of complex numbers against a matrix, as pairs of doubles, with the same bits on every
// instruction set. The general product is tiled for many rows, and is twice as slow on one.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// The sizes count complex numbers. `step` leads from one row of the matrix to the next.
struct ComplexShape {
  Index rows, columns, step;
};

// x has an entry per row of the matrix, and `sums` and y one per column.
struct ComplexRowKernels {
  // sums[j] = the sum of x[k] * matrix[k, j], for k in order.
  void (*combine_rows)(ComplexShape, const double* x, const double* matrix, double* sums);

  // matrix[k, j] += conj(x[k]) * y[j]
  void (*add_outer_product)(ComplexShape, const double* x, const double* y, double* matrix);
};

}  // namespace somics::simd
