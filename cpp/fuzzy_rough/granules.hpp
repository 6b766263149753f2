// Fuzzy decision classes, and how well each feature approximates them.
#pragma once

#include <cstdint>

#include "fuzzy_rough/approximations.hpp"

namespace somics::fuzzy_rough {

// Class k is the fuzzy set that holds `membership` at its own rows and 0 at all others.
struct DecisionClasses {
  Index count;
  std::span<const std::int32_t> labels;
  std::vector<double> membership;
  Matrix<double> sizes;  // classes x features: the observed values
  Matrix<double> means;  // classes x features, on [0, 1]; missing where the size is 0
};

// A row's membership is 1 / (1 + Z^2), with Z its root mean square z-score within its class.
DecisionClasses fuzzify(const ScaledTable& table, std::span<const std::int32_t> labels, Index count,
                        Team& team);

// Classes x features: each class's approximations, averaged over its own rows. `lower` is the
// dependency, and upper - lower the boundary. Missing where a class has no value of a feature.
struct Granules {
  Matrix<double> lower, upper;
};

// With Lukasiewicz's connectives, in a time that does not grow with the number of classes.
Granules granulate(const ScaledTable& table, const DecisionClasses& classes, Relation relation,
                   Team& team);

}  // namespace somics::fuzzy_rough
