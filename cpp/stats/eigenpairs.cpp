#include "stats/eigenpairs.hpp"

#include <Eigen/Eigenvalues>

#include "core/product.hpp"
#include "core/random.hpp"

namespace somics::stats {
namespace {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

struct Solution {
  Eigen::VectorXd values;
  RowMatrix vectors;
};

Solution solve_fully(const Eigen::MatrixXd& matrix, Index count) {
  const Solver solver(matrix);
  return {solver.eigenvalues().tail(count).reverse(),
          solver.eigenvectors().rightCols(count).rowwise().reverse().transpose()};
}

// Block Lanczos: solves the problem within the span of B, M B, M^2 B, ..., until that holds the
// eigenvectors to rounding. A block of `count` vectors finds a repeated eigenvalue too.
Solution solve_in_krylov_space(const RowMatrix& matrix, Index count, Team& team) {
  const Index size = matrix.rows(), most = std::min<Index>(size, 400);
  RowMatrix basis(most, size), images = RowMatrix::Zero(most, size);
  Random random(0);
  Index next_check = 8 * count;
  for (Index used = 0;;) {
    team.checkpoint();
    auto vector = basis.row(used);
    const auto earlier = basis.topRows(used);
    // The noise starts the basis, and carries it on where the Krylov space has closed.
    for (double& entry : vector) entry = (random.uniform() - 0.5) * 1e-18;
    if (used >= count) vector += images.row(used - count);
    for (int pass = 0; pass < 3; ++pass) {
      vector -= (vector * earlier.transpose()) * earlier;
      vector.normalize();
    }
    add_product({vector.data(), 1, size}, {matrix.data(), size, size},
                {images.row(used).data(), 1, size});
    if (++used < std::min(next_check, most)) continue;

    next_check += next_check / 2;
    const auto [values, mixes] =
        solve_fully(basis.topRows(used) * images.topRows(used).transpose(), count);
    const RowMatrix vectors = mixes * basis.topRows(used);
    const double residual = (mixes * images.topRows(used) - values.asDiagonal() * vectors).norm();
    if (residual <= 1e-14 * values[0] || used == most) return {values, vectors};
  }
}

}  // namespace

Eigenpairs leading_eigenpairs(MatrixView<const double> matrix, Index count, Team& team) {
  const Index size = matrix.rows;
  RowMatrix scaled = Eigen::Map<const RowMatrix>(matrix.data, size, size);
  const double largest = scaled.cwiseAbs().maxCoeff();
  if (largest > 0) scaled /= largest;
  const auto [values, vectors] = size > 24 * count && largest > 0
                                     ? solve_in_krylov_space(scaled, count, team)
                                     : solve_fully(scaled, count);

  Eigenpairs pairs{std::vector<double>(count), Matrix<double>(count, size)};
  for (Index k = 0; k < count; ++k) {
    Index peak;
    vectors.row(k).cwiseAbs().maxCoeff(&peak);
    const double sign = vectors(k, peak) < 0 ? -1 : 1;
    pairs.values[k] = std::max(values[k], 0.0) * largest;
    for (Index j = 0; j < size; ++j) pairs.vectors(k, j) = sign * vectors(k, j);
  }
  return pairs;
}

}  // namespace somics::stats
