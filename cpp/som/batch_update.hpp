// One step of the batch map: each node moves towards the mean of the rows in its neighbourhood.
//
// It works on sums per winner (see stats::group_sums), so its cost does not depend on the rows.
#pragma once

#include <cstdint>

#include "core/team.hpp"
#include "som/lattice.hpp"
#include "stats/sums.hpp"

namespace somics::som {

struct BatchStep {
  bool gaussian = true;  // else the square neighbourhood, in whole steps
  double radius = 1;     // in cells
  double rate = 1;       // the share of the way to the mean that a node moves
};

// Returns the new `weights`, which are nodes x features. `sums` is that of BatchTotals, in the
// fixed point `fixed`. A weight with no observed value in its neighbourhood stays as it is.
Matrix<double> batch_update(MatrixView<const double> weights, MatrixView<const std::int64_t> sums,
                            stats::FixedPoint fixed, const Lattice& lattice, const BatchStep& step,
                            Team& team);

}  // namespace somics::som
