// SOMGCL from several starts, of which the one with the least squared error wins.
#pragma once

#include <cstdint>

#include "granular/learning.hpp"

namespace somics::granular {

struct Options {
  Index clusters = 2;
  Index starts = 10;
  bool condense = true;  // let the starts learn from a smaller stand-in for a large table
  LearningOptions learning;
  bool unit = false;  // the rows have length 1, and so do the nodes: cosine and correlation
  std::uint64_t seed = 0;
};

// Returns the centres, clusters x features. `table` is rows x features, with NaN for a missing
// value; each row must have an observed one.
Matrix<double> find_centers(MatrixView<const double> table, const Options& options, Team& team);

}  // namespace somics::granular
