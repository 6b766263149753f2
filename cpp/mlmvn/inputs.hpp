// From a table to points on the unit circle, and from those to coordinates that train quickly.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mlmvn/algebra.hpp"

namespace somics::mlmvn {

// With u = (value - center) / scale, the phase is atan(u); or, given an arc, u * arc / 2 with u
// clipped to [-1, 1]. Neither can wrap round the circle. A missing value has phase 0.
struct Encoding {
  std::span<const double> center, scale;  // per feature
  std::optional<double> arc;              // in radians
};

// From rows x features to rows x (1 + features). Column 0 is 1, for the bias.
ComplexMatrix encode(MatrixView<const double> values, const Encoding& encoding, Team& team);

// A linear change of the inputs for the time of training.
//
// Phases on an arc share a large mean, which would swamp every correction, so `standardize` centres
// them and gives the rows a mean squared length of 1. `compress` rotates a wide table into the span
// of its rows, where all corrections lie: the dual form, with a weight per row, not per feature.
class TrainingBasis {
 public:
  // `inputs` is as from `encode`.
  TrainingBasis(ComplexMatrix inputs, bool standardize, bool compress, Team& team);

  ComplexView inputs() const { return inputs_; }

  // From a first layer that was trained on inputs() to the one, (1 + features) x neurons, that
  // gives the same sums from the original inputs.
  ComplexMatrix restore(ComplexMatrix weights, Team& team) const;

 private:
  void standardize();
  void compress(Team& team);

  ComplexMatrix inputs_;
  std::vector<Complex> mean_;
  double scale_ = 1;
  ComplexMatrix adjoint_;  // of the wide inputs, without the bias
  std::optional<Cholesky> gram_;
};

}  // namespace somics::mlmvn
