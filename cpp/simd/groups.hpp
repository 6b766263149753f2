// The inner loops of the binner's mixture. `row` and `center` hold `features` values each. Every
// sum has the same order on each instruction set.
#pragma once

#include "core/matrix.hpp"

namespace somics::simd {

// The lines of `by_feature` and of `whitener` are padded with zeros to a multiple of this.
constexpr Index group_block = 16;

struct GroupKernels {
  // Writes the squared distance to each centre. `by_feature` is features x `padded_centers`.
  void (*distances)(const float* row, Index features, const float* by_feature, Index padded_centers,
                    float* squares);
  // Returns |(row - center) * whitener|^2. `whitener` is features x `padded_features`, and upper
  // triangular.
  float (*whitened_square)(const float* row, const float* center, Index features,
                           const float* whitener, Index padded_features);
  // Adds weight * offset * offset^T to the lower triangle of `scatter`, features x features. What
  // lies above the diagonal is left undefined.
  void (*add_products)(const double* offset, Index features, double weight, double* scatter);
};

}  // namespace somics::simd
