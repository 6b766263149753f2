// Fuzzy decision classes, and how well each feature approximates them.
#pragma once

#include <cstdint>

#include "fuzzy_rough/approximations.hpp"

namespace somics::fuzzy_rough {

// Class k is the fuzzy set that holds `membership` at its own rows and 0 at all others.
struct DecisionClasses {
  Index count;                           // of the classes
  std::span<const std::int32_t> labels;  // per row: its class
  std::vector<double> membership;        // per row: its degree in its own class
  Matrix<double> sizes;                  // classes x features: how many values are observed
  Matrix<double> means;  // classes x features, on [0, 1]; missing where the size is 0
};

// `labels` holds each row's class, from 0 to count - 1, and must outlive the result. A row's
// membership is 1 / (1 + Z^2), with Z its root mean square z-score within its class.
DecisionClasses fuzzify(const ScaledTable& scaled, std::span<const std::int32_t> labels,
                        Index count, Team& team);

// Classes x features: each class's approximations, averaged over its own rows. `lower` is the
// dependency, and upper - lower the boundary. Missing where a class has no value of a feature.
struct Granules {
  Matrix<double> lower, upper;
};

// Approximates the `classes` that `fuzzify` made of the same table, with Lukasiewicz's connectives,
// in a time that does not grow with their number.
Granules granulate(const ScaledTable& scaled, const DecisionClasses& classes, Relation relation,
                   Team& team);

}  // namespace somics::fuzzy_rough
