// Products with a wide table, which never need a features x features matrix.
//
// The rows are taken in the given order, and about `centre`, where a missing value stands too.
#pragma once

#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"

namespace somics::stats {

struct CentredRows {
  Rows rows;
  std::span<const RowIndex> order;
  std::span<const double> centre;
};

// The rows' inner products with each other.
Matrix<double> gram_matrix(const CentredRows& table, Team& team);

// coefficients x rows: a combination of the rows for each row of `coefficients`.
Matrix<double> combine_rows(const CentredRows& table, MatrixView<const double> coefficients,
                            Team& team);

}  // namespace somics::stats
