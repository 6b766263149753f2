#include "som/search/sketch_axes.hpp"

#include <Eigen/Core>

#include "core/product.hpp"
#include "core/random.hpp"

namespace somics::som {
namespace {

// Gram-Schmidt, twice over for full precision. Rows that add no direction are dropped.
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
}

// Each axis adds to the work on every node, so those at the end go if they explain little: under
// 0.1% of the nodes' spread, and a fifth of what no axis explains.
Index axes_worth_keeping(MatrixView<const double> sample, const Matrix<double>& coordinates) {
  const auto squares = [](const double* values, Index count) {
    return Eigen::Map<const Eigen::VectorXd>(values, count).squaredNorm();
  };
  const double total = squares(sample.data, sample.size());
  const double unexplained = total - squares(coordinates.values.data(), coordinates.view().size());
  double allowance = 0.001 * total + 0.2 * unexplained;
  Index kept = coordinates.rows;
  while (kept > 0 && (allowance -= squares(&coordinates(kept - 1, 0), sample.rows)) > 0) --kept;
  return kept;
}

}  // namespace

Matrix<double> sketch_axes(MatrixView<const double> sample, Index most) {
  const auto columns = transposed<double>(sample);

  // Subspace iteration, from random mixtures of the sample.
  Matrix<double> coordinates(most, sample.rows), axes;
  Random random(0);
  for (double& mix : coordinates.values) mix = random.uniform() - 0.5;
  for (int round = 0; round < 2; ++round) {
    axes = {coordinates.rows, sample.columns};
    add_product(coordinates, sample, axes.view());
    orthonormalize(axes);
    coordinates = {axes.rows, sample.rows};
    add_product(axes, columns, coordinates.view());
  }
  return Matrix<double>(MatrixView<const double>{
      axes.values.data(), axes_worth_keeping(sample, coordinates), axes.columns});
}

}  // namespace somics::som
