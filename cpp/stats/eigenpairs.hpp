// The principal axes of a covariance or Gram matrix.
#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::stats {

struct Eigenpairs {
  std::vector<double> values;  // largest first
  Matrix<double> vectors;      // a row each, signed so that its largest entry is positive
};

// The `count` leading eigenpairs of a positive semidefinite matrix. It runs on one thread, because
// a threaded LAPACK's result depends on the thread count.
Eigenpairs leading_eigenpairs(MatrixView<const double> matrix, Index count, Team& team);

}  // namespace somics::stats
