#include "simd/product.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int tile_rows = target == Target::avx512 ? 8 : 4;
constexpr int depth_block = 256;  // keeps a strip of b in the first-level cache

// Lanes run along the columns of c, so each sum has the same order at any vector width.
template <int Rows, int Vectors, int Lanes>
void add_tile(const Product& p, Index row, Index column, Index first, Index last) {
  using V = Vector<double, Lanes>;
  V sums[Rows][Vectors];
  double* c = p.c + row * p.c_step + column;
  for (int i = 0; i < Rows; ++i) {
    for (int v = 0; v < Vectors; ++v) sums[i][v] = load<Lanes>(c + i * p.c_step + v * Lanes);
  }
  for (Index k = first; k < last; ++k) {
    const double* a = p.a + row * p.a_row_step + k * p.a_depth_step;
    V b[Vectors];
    for (int v = 0; v < Vectors; ++v) b[v] = load<Lanes>(p.b + k * p.b_step + column + v * Lanes);
    for (int i = 0; i < Rows; ++i) {
      for (int v = 0; v < Vectors; ++v) sums[i][v] += a[i * p.a_row_step] * b[v];
    }
  }
  for (int i = 0; i < Rows; ++i) {
    for (int v = 0; v < Vectors; ++v) store(c + i * p.c_step + v * Lanes, sums[i][v]);
  }
}

// Covers the columns from `column` on with strips of this width, then with narrower ones.
template <int Vectors, int Lanes>
void add_strips(const Product& p, Index column, Index first, Index last) {
  for (; column + Vectors * Lanes <= p.columns; column += Vectors * Lanes) {
    Index row = 0;
    for (; row + tile_rows <= p.rows; row += tile_rows) {
      add_tile<tile_rows, Vectors, Lanes>(p, row, column, first, last);
    }
    for (; row + 4 <= p.rows; row += 4) add_tile<4, Vectors, Lanes>(p, row, column, first, last);
    for (; row + 2 <= p.rows; row += 2) add_tile<2, Vectors, Lanes>(p, row, column, first, last);
    if (row < p.rows) add_tile<1, Vectors, Lanes>(p, row, column, first, last);
  }
  if constexpr (Vectors * Lanes > 1) add_strips<1, Vectors * Lanes / 2>(p, column, first, last);
}

void add_product(const Product& product) {
  for (Index first = 0; first < product.depth; first += depth_block) {
    add_strips<2, lanes<double>>(product, 0, first, min(first + depth_block, product.depth));
  }
}

}  // namespace

template <>
ProductKernels kernels_for<ProductKernels, target>() {
  return {add_product};
}

}  // namespace somics::simd
