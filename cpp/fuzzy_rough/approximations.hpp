// The lower and upper approximations of one fuzzy set, under each feature's relation:
//   lower(x) = min over y of I(R(x, y), membership(y))
//   upper(x) = max over y of T(R(x, y), membership(y))
#pragma once

#include "fuzzy_rough/features.hpp"
#include "simd/pairwise.hpp"

namespace somics::fuzzy_rough {

using simd::Connectives;
using simd::Relation;

struct ApproximationOptions {
  Relation relation = Relation::order;
  Connectives connectives = Connectives::lukasiewicz;
  bool pairwise = false;  // compare all pairs of rows even where a shortcut exists
};

// Each is features x rows, and missing where the table is.
struct Approximations {
  Matrix<double> lower, upper;
};

// `membership` holds each row's degree in the set, from 0 to 1.
Approximations approximate(const ScaledTable& scaled, std::span<const double> membership,
                           const ApproximationOptions& options, Team& team);

}  // namespace somics::fuzzy_rough
