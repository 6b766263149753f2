// Complex linear algebra on the real matrix product, so that its bits are the same everywhere.
#pragma once

#include <cmath>
#include <complex>
#include <span>
#include <vector>

#include "core/dispatch.hpp"
#include "core/matrix.hpp"
#include "core/team.hpp"
#include "simd/complex_row.hpp"
#include "simd/product.hpp"

namespace somics::mlmvn {

using Complex = std::complex<double>;
using ComplexMatrix = Matrix<Complex>;
using ComplexView = MatrixView<const Complex>;

// The standard operator and std::abs guard against infinities, at several times the cost.
inline Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}
inline double squared(Complex z) { return z.real() * z.real() + z.imag() * z.imag(); }

// 1 / |z|, and finite at 0.
inline double inverse_modulus(Complex z) { return 1 / std::sqrt(squared(z) + 1e-200); }

template <class T>
MatrixView<T> some_rows(MatrixView<T> matrix, Index begin, Index end) {
  return {matrix.data + begin * matrix.columns, end - begin, matrix.columns};
}

// The products, with their scratch space. Each thread needs its own.
class Multiplier {
 public:
  // c = a b, where a is m x k, b is k x n and c is m x n.
  void multiply(ComplexView a, ComplexView b, MatrixView<Complex> c);

  // c += a* b, where * is the conjugate transpose: a is k x m, b is k x n and c is m x n.
  void add_adjoint_product(ComplexView a, ComplexView b, MatrixView<Complex> c);

  // c += a* a, on and above the diagonal, which is all that Cholesky reads.
  void add_gram(ComplexView a, MatrixView<Complex> c);

  // The sum of factors[k] * rows[k * step + j] over k, for each j of `sums`.
  void combine_rows(std::span<const Complex> factors, const Complex* rows, Index step,
                    std::span<Complex> sums);

 private:
  void add_adjoint_bands(ComplexView a, ComplexView b, MatrixView<Complex> c, Index band_rows);

  simd::ProductKernels kernels_ = simd::kernels<simd::ProductKernels>();
  simd::ComplexRowKernels row_kernels_ = simd::kernels<simd::ComplexRowKernels>();
  std::vector<Complex> scratch_;
};

// The factor U of a Hermitian, positive definite matrix U* U.
class Cholesky {
 public:
  // Reads the square `matrix` on and above its diagonal.
  Cholesky(ComplexMatrix matrix, Team& team);

  const ComplexMatrix& upper() const { return upper_; }

  // Replace b by the x of U x = b, and of U* U x = b. It has a column for each system.
  void solve_upper(ComplexMatrix& b, Team& team) const;
  void solve(ComplexMatrix& b, Team& team) const;

 private:
  std::vector<Complex> conjugate_above_diagonal(Index column) const;

  ComplexMatrix upper_;
};

}  // namespace somics::mlmvn
