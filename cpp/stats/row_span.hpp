// Products with a wide table, which never need a features x features matrix.
//
// The rows are taken in the given order, and about `center`, where a missing value stands too.
// A feature whose centre is NaN counts as 0.
#pragma once

#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"

namespace somics::stats {

struct CenteredRows {
  Rows rows;
  std::span<const RowIndex> order;  // positions of rows, which need not be all
  std::span<const double> center;   // per feature
};

// The rows' inner products with each other, in their order.
Matrix<double> gram_matrix(const CenteredRows& table, Team& team);

// `coefficients` is combinations x rows, and the result combinations x features.
Matrix<double> combine_rows(const CenteredRows& table, MatrixView<const double> coefficients,
                            Team& team);

}  // namespace somics::stats
