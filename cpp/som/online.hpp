// Kohonen's online map on a lattice, with a neighbourhood and a rate that shrink as it learns.
#pragma once

#include <cstdint>

#include "core/rows.hpp"
#include "core/team.hpp"
#include "som/lattice.hpp"

namespace somics::som {

struct OnlineStep {
  double radius;  // in cells
  double rate;    // the share of the way to the row that the winner moves
};

// It moves in stages of equal length, and stays at the last one. The Gaussian's rate falls
// geometrically, and its radius likewise with the root of the time: a map is soon in order, and
// the fine fit takes longer. The square's fall in a line, as in BL-SOM, the radius to 0 at half
// time.
struct OnlineSchedule {
  bool gaussian = true;
  std::int64_t steps = 1;  // the rows to present, over all passes
  OnlineStep first, last;

  std::int64_t stage_length() const;
  OnlineStep at(std::int64_t step) const;
};

struct OnlineOptions {
  OnlineSchedule schedule;
  std::int64_t first_step = 0;  // where in the schedule this pass begins
  bool unit = false;            // keep the nodes at length 1
  std::uint64_t seed = 0;
  std::span<const RowIndex> picks;  // the rows to present, which may repeat; by default each once
};

struct OnlinePass {
  Matrix<double> weights;  // nodes x features
  double squared_error;    // the sum over the rows, each as it was presented
};

// `weights` is nodes x features. The seed and the first step decide the order of the rows.
OnlinePass online_pass(const Rows& rows, MatrixView<const double> weights, const Lattice& lattice,
                       const OnlineOptions& options, Team& team);

}  // namespace somics::som
