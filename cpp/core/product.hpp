// Products and transposes of whole matrices.
#pragma once

#include "core/dispatch.hpp"
#include "simd/product.hpp"

namespace somics {

// c += a b, on one thread, with the same bits on every CPU. a is m x k, b is k x n, and c is m x n.
inline void add_product(MatrixView<const double> a, MatrixView<const double> b,
                        MatrixView<double> c) {
  simd::kernels<simd::ProductKernels>().add_product(
      {c.rows, b.rows, c.columns, a.data, a.columns, 1, b.data, b.columns, c.data, c.columns});
}

template <class T>
Matrix<T> transposed(MatrixView<const T> matrix) {
  Matrix<T> result(matrix.columns, matrix.rows);
  for (Index j = 0; j < matrix.columns; ++j) {
    for (Index i = 0; i < matrix.rows; ++i) result(j, i) = matrix(i, j);
  }
  return result;
}

}  // namespace somics
