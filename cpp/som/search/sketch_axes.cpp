#include "som/search/sketch_axes.hpp"

#include <Eigen/Core>

#include "core/product.hpp"
#include "core/random.hpp"

namespace somics::som {
namespace {

// Gram-Schmidt, twice over for full precision. Rows that add no direction are dropped, so a flat
// map gets a short sketch.
void orthonormalize(Matrix<double>& axes) {
  const auto row = [&](Index k) { return Eigen::Map<Eigen::VectorXd>(&axes(k, 0), axes.columns); };
  Index kept = 0;
  for (Index k = 0; k < axes.rows; ++k) {
    const double length = row(k).norm();
    for (int pass = 0; pass < 2; ++pass) {
      for (Index other = 0; other < kept; ++other) row(k) -= row(k).dot(row(other)) * row(other);
    }
    const double left = row(k).norm();
    if (left > 1e-8 * length && left > 1e-100) row(kept++) = row(k) / left;
  }
  axes.rows = kept;
  axes.values.resize(kept * axes.columns);
}

}  // namespace

Matrix<double> sketch_axes(MatrixView<const double> sample, Index most) {
  const auto columns = transposed<double>(sample);

  // Subspace iteration, from random mixtures of the sample.
  Matrix<double> mixes(most, sample.rows), axes;
  Random random(0);
  for (double& mix : mixes.values) mix = random.uniform() - 0.5;
  for (int round = 0;; ++round) {
    axes = {mixes.rows, sample.columns};
    add_product(mixes, sample, axes.view());
    orthonormalize(axes);
    if (round == 1) return axes;
    mixes = {axes.rows, sample.rows};
    add_product(axes, columns, mixes.view());
  }
}

}  // namespace somics::som
