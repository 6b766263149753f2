#include "mlmvn/algebra.hpp"

#include <algorithm>
#include <utility>

namespace somics::mlmvn {
namespace {

const double* parts(const Complex* values) { return reinterpret_cast<const double*>(values); }
double* parts(Complex* values) { return reinterpret_cast<double*>(values); }

Complex times_i(Complex z) { return {-z.imag(), z.real()}; }

// The rows of a triangular matrix end in zeros, which need no work.
Index filled_length(std::span<const Complex> row) {
  while (!row.empty() && row.back() == 0.0) row = row.first(row.size() - 1);
  return std::ssize(row);
}

}  // namespace

void Multiplier::combine_rows(std::span<const Complex> factors, const Complex* rows, Index step,
                              std::span<Complex> sums) {
  row_kernels_.combine_rows({filled_length(factors), std::ssize(sums), step}, parts(factors.data()),
                            parts(rows), parts(sums.data()));
}

void Multiplier::multiply(ComplexView a, ComplexView b, MatrixView<Complex> c) {
  if (a.rows == 1) return combine_rows(a.row(0), b.data, b.columns, c.row(0));
  scratch_.assign(2 * c.size(), 0);
  for (const Index part : {0, 1}) {
    kernels_.add_product({a.rows, a.columns, 2 * b.columns, parts(a.data) + part, 2 * a.columns, 2,
                          parts(b.data), 2 * b.columns, parts(scratch_.data() + part * c.size()),
                          2 * c.columns});
  }
  for (Index j = 0; j < c.size(); ++j) c.data[j] = scratch_[j] + times_i(scratch_[c.size() + j]);
}

void Multiplier::add_adjoint_product(ComplexView a, ComplexView b, MatrixView<Complex> c) {
  if (a.rows == 1) {
    return row_kernels_.add_outer_product({filled_length(a.row(0)), c.columns, c.columns},
                                          parts(a.data), parts(b.data), parts(c.data));
  }
  add_adjoint_bands(a, b, c, c.rows);
}

void Multiplier::add_gram(ComplexView a, MatrixView<Complex> c) { add_adjoint_bands(a, a, c, 32); }

// Each band of c's rows starts at the diagonal, so a single band is the whole product.
void Multiplier::add_adjoint_bands(ComplexView a, ComplexView b, MatrixView<Complex> c,
                                   Index band_rows) {
  // conj(a) b = Re(a) b + Im(a) (-i b)
  scratch_.resize(2 * b.size());
  for (Index j = 0; j < b.size(); ++j) {
    scratch_[j] = b.data[j];
    scratch_[b.size() + j] = -times_i(b.data[j]);
  }
  for (Index first = 0; first < c.rows; first += band_rows) {
    for (const Index part : {0, 1}) {
      kernels_.add_product({std::min(band_rows, c.rows - first), a.rows, 2 * (c.columns - first),
                            parts(a.data + first) + part, 2, 2 * a.columns,
                            parts(scratch_.data() + part * b.size() + first), 2 * b.columns,
                            parts(&c(first, first)), 2 * c.columns});
    }
  }
}

Cholesky::Cholesky(ComplexMatrix matrix, Team& team) : upper_(std::move(matrix)) {
  Multiplier multiplier;
  for (Index i = 0; i < upper_.rows; ++i) {
    team.checkpoint();
    std::vector<Complex> known(upper_.rows - i);
    multiplier.combine_rows(conjugate_above_diagonal(i), &upper_(0, i), upper_.columns, known);
    // Rounding can leave the pivot of a dependent column at or below zero.
    const double diagonal = upper_(i, i).real();
    const double pivot = std::sqrt(std::max(diagonal - known[0].real(), 1e-14 * diagonal));
    std::fill_n(&upper_(i, 0), i, 0);
    upper_(i, i) = pivot;
    for (Index j = i + 1; j < upper_.rows; ++j)
      upper_(i, j) = (upper_(i, j) - known[j - i]) / pivot;
  }
}

std::vector<Complex> Cholesky::conjugate_above_diagonal(Index column) const {
  std::vector<Complex> values(column);
  for (Index row = 0; row < column; ++row) values[row] = std::conj(upper_(row, column));
  return values;
}

void Cholesky::solve_upper(ComplexMatrix& b, Team& team) const {
  Multiplier multiplier;
  std::vector<Complex> known(b.columns);
  for (Index i = b.rows - 1; i >= 0; --i) {
    team.checkpoint();
    multiplier.combine_rows(upper_.row(i).subspan(i + 1), &b(i, 0) + b.columns, b.columns, known);
    for (Index j = 0; j < b.columns; ++j) b(i, j) = (b(i, j) - known[j]) / upper_(i, i).real();
  }
}

void Cholesky::solve(ComplexMatrix& b, Team& team) const {
  Multiplier multiplier;
  std::vector<Complex> known(b.columns);
  for (Index i = 0; i < b.rows; ++i) {
    team.checkpoint();
    multiplier.combine_rows(conjugate_above_diagonal(i), &b(0, 0), b.columns, known);
    for (Index j = 0; j < b.columns; ++j) b(i, j) = (b(i, j) - known[j]) / upper_(i, i).real();
  }
  solve_upper(b, team);
}

}  // namespace somics::mlmvn
