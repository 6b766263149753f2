// The float64 matrix product, with the same bits on every instruction set.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// c[i, j] += a[i, k] * b[k, j], for k in order. c is rows x columns, and k is below `depth`.
// a[i, k] is a[i * a_row_step + k * a_depth_step]; the rows of b and of c are a step apart.
struct Product {
  Index rows, depth, columns;
  const double* a;
  Index a_row_step, a_depth_step;
  const double* b;
  Index b_step;
  double* c;
  Index c_step;
};

struct ProductKernels {
  void (*add_product)(const Product&);
};

}  // namespace somics::simd
