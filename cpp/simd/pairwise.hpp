// Fuzzy-rough approximations by their definition: every row against every other.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// How far row y is related to row x, by their positions p on one feature.
enum class Relation {
  order,       // max(0, p(y) - p(x))
  triangular,  // max(0, 1 - |p(y) - p(x)|)
};

// An implication I for the lower approximation, and a t-norm T for the upper one.
enum class Connectives {
  lukasiewicz,  // I = min(1, 1 - r + d), T = max(0, r + d - 1)
  godel,        // I = 1 if r <= d, else d; T = min(r, d)
  product,      // I = max(1 - r, d), which is Kleene-Dienes; T = r d
};

// Lowers lower[x] to the least I(R(x, y), membership[y]), and raises upper[x] to the greatest T.
// The first three arrays have x_count values, and the last two y_count.
struct PairBlock {
  Index x_count;
  const double* x_positions;
  double* lower;
  double* upper;
  Index y_count;
  const double* y_positions;
  const double* membership;
};

struct PairwiseKernels {
  void (*compare)(const PairBlock&, Relation, Connectives);
};

}  // namespace somics::simd
