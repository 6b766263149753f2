#include "simd/complex_row.hpp"

#include <utility>

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

// (re, im) becomes (-im, re).
template <class V, int... Lane>
V times_i(V pairs, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(pairs, -pairs,
                                 Lane % 2 ? Lane - 1 : sizeof...(Lane) + Lane + 1 ...);
}

template <class V>
V times_i(V pairs) {
  return times_i(pairs, std::make_integer_sequence<int, sizeof(V) / sizeof(double)>());
}

template <int Vectors, int Lanes>
void combine_strips(ComplexShape shape, const double* x, const double* matrix, double* sums,
                    Index first) {
  for (; first + Vectors * Lanes <= 2 * shape.columns; first += Vectors * Lanes) {
    Vector<double, Lanes> by_real[Vectors] = {}, by_imaginary[Vectors] = {};
    for (Index k = 0; k < shape.rows; ++k) {
      for (int v = 0; v < Vectors; ++v) {
        const auto pairs = load<Lanes>(matrix + 2 * k * shape.step + first + v * Lanes);
        by_real[v] += x[2 * k] * pairs;
        by_imaginary[v] += x[2 * k + 1] * pairs;
      }
    }
    for (int v = 0; v < Vectors; ++v) {
      store(sums + first + v * Lanes, by_real[v] + times_i(by_imaginary[v]));
    }
  }
  if constexpr (Vectors > 1) {
    combine_strips<Vectors / 2, Lanes>(shape, x, matrix, sums, first);
  } else if constexpr (Lanes > 2) {
    combine_strips<1, Lanes / 2>(shape, x, matrix, sums, first);
  }
}

template <int Vectors, int Lanes>
void add_strips(ComplexShape shape, const double* x, const double* y, double* matrix, Index first) {
  for (; first + Vectors * Lanes <= 2 * shape.columns; first += Vectors * Lanes) {
    Vector<double, Lanes> plain[Vectors], turned[Vectors];
    for (int v = 0; v < Vectors; ++v) {
      plain[v] = load<Lanes>(y + first + v * Lanes);
      turned[v] = times_i(plain[v]);
    }
    for (Index k = 0; k < shape.rows; ++k) {
      const double real = x[2 * k], imaginary = x[2 * k + 1];
      for (int v = 0; v < Vectors; ++v) {
        double* pairs = matrix + 2 * k * shape.step + first + v * Lanes;
        store(pairs, load<Lanes>(pairs) + (real * plain[v] - imaginary * turned[v]));
      }
    }
  }
  if constexpr (Vectors > 1) {
    add_strips<Vectors / 2, Lanes>(shape, x, y, matrix, first);
  } else if constexpr (Lanes > 2) {
    add_strips<1, Lanes / 2>(shape, x, y, matrix, first);
  }
}

constexpr int strip_vectors = target == Target::avx512 ? 8 : 4;

void combine_rows(ComplexShape shape, const double* x, const double* matrix, double* sums) {
  combine_strips<strip_vectors, lanes<double>>(shape, x, matrix, sums, 0);
}

void add_outer_product(ComplexShape shape, const double* x, const double* y, double* matrix) {
  add_strips<strip_vectors, lanes<double>>(shape, x, y, matrix, 0);
}

}  // namespace

template <>
ComplexRowKernels kernels_for<ComplexRowKernels, target>() {
  return {combine_rows, add_outer_product};
}

}  // namespace somics::simd
