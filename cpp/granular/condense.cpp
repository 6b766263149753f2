#include "granular/condense.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fuzzy_rough/features.hpp"
#include "granular/partition.hpp"
#include "stats/eigenpairs.hpp"
#include "stats/row_span.hpp"

namespace somics::granular {
namespace {

constexpr Index variable_features = 2000;  // that stay as they are
constexpr Index most_rows_to_fold = 512;   // the eigensolver's time is cubic in them

std::vector<RowIndex> in_order(Index count) {
  std::vector<RowIndex> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Index> features_to_keep(MatrixView<const double> table, std::span<const double> mean) {
  std::vector<double> squares(table.columns);
  for (Index row = 0; row < table.rows; ++row) {
    for (Index f = 0; f < table.columns; ++f) {
      squares[f] += (table(row, f) - mean[f]) * (table(row, f) - mean[f]);
    }
  }
  std::vector<Index> kept;
  std::vector<std::pair<double, Index>> complete;
  for (Index f = 0; f < table.columns; ++f) {
    std::isnan(squares[f]) ? kept.push_back(f) : complete.push_back({-squares[f], f});
  }
  const Index variable = std::min(variable_features, std::ssize(complete));
  std::ranges::partial_sort(complete, complete.begin() + variable);
  for (Index i = 0; i < variable; ++i) kept.push_back(complete[i].second);
  std::ranges::sort(kept);
  return kept;
}

}  // namespace

Matrix<double> draw_rows(MatrixView<const double> table, Index count, Random& random) {
  std::vector<RowIndex> order = in_order(table.rows);
  random.shuffle(std::span(order));
  Matrix<double> drawn(count, table.columns);
  for (Index i = 0; i < count; ++i) std::ranges::copy(table.row(order[i]), &drawn(i, 0));
  return drawn;
}

std::optional<Matrix<double>> fold_features(MatrixView<const double> table, bool unit, Team& team) {
  const Index rows = table.rows;
  if (rows > most_rows_to_fold || table.columns < 2 * (variable_features + rows)) return {};
  std::vector<double> origin = feature_means(table, team);
  const std::vector<Index> kept = features_to_keep(table, origin);
  const Index width = std::ssize(kept) + rows;
  if (table.columns < 2 * width) return {};
  if (unit) std::ranges::fill(origin, 0);

  Matrix<double> folded(rows, width);
  std::vector<double> kept_origin(width);
  for (Index i = 0; i < std::ssize(kept); ++i) kept_origin[i] = origin[kept[i]];
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < std::ssize(kept); ++i) folded(row, i) = table(row, kept[i]);
  }
  // The inner products in the other features are what the kept ones leave of the whole.
  const std::vector<RowIndex> order = in_order(rows);
  Matrix<double> gram = stats::gram_matrix({as_rows(table), order, origin}, team);
  const auto kept_gram = stats::gram_matrix({as_rows(folded), order, kept_origin}, team);
  std::ranges::transform(gram.values, kept_gram.values, gram.values.begin(), std::minus{});
  const auto [squares, axes] = stats::leading_eigenpairs(gram, rows, team);
  for (Index axis = 0; axis < rows; ++axis) {
    // An axis of mere rounding error would be stretched to [0, 1] like any other feature.
    const double length =
        squares[axis] > 1e-10 * squares[0] ? std::sqrt(std::abs(squares[axis])) : 0;
    for (Index row = 0; row < rows; ++row)
      folded(row, width - rows + axis) = length * axes(axis, row);
  }
  return folded;
}

}  // namespace somics::granular
