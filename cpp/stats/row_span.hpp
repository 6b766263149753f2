// Products with a wide table, which never need a features x features matrix.
//
// The rows are taken in the given order, and about `centre`, where a missing value stands too.
// A feature whose centre is NaN counts as 0.
#pragma once

#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"

namespace somics::stats {

struct CentredRows {
  Rows rows;
  std::span<const RowIndex> order;  // positions of rows, which need not be all
  std::span<const double> centre;   // per feature
};

// The rows' inner products with each other, in their order.
Matrix<double> gram_matrix(const CentredRows& table, Team& team);

// `coefficients` is combinations x rows, and the result combinations x features.
Matrix<double> combine_rows(const CentredRows& table, MatrixView<const double> coefficients,
                            Team& team);

}  // namespace somics::stats
