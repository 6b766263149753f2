// The derivative-free learning rules: how far each neuron's weighted sum should move.
#pragma once

#include <cstdint>
#include <span>

#include "core/random.hpp"
#include "mlmvn/network.hpp"

namespace somics::mlmvn {

struct RuleOptions {
  // Aizenberg's rule, or ours, which asks for the least change that corrects a row.
  bool paper = false;
  int output_sectors = 0;    // 0 for continuous outputs
  double margin = 0;         // radians from the target, within which a row teaches nothing
  double initial_scale = 1;  // the modulus of the first layer's starting weights, under our rule
};

class Rule {
 public:
  explicit Rule(const RuleOptions& options);

  // `sizes` counts the inputs, then the neurons of each layer.
  Network initial_network(std::span<const Index> sizes, Random& random) const;

  // Sets the output layer's errors, and returns the sum of their squares. `targets` is the pass's
  // rows x outputs, on the unit circle: for discrete outputs, the bisector of the wanted sector.
  double find_errors(Pass& pass, ComplexView targets) const;

  // Turns the output errors into the move of each sum, from the last layer down to `lowest`.
  void backpropagate(Pass& pass, Index lowest) const;

 private:
  Complex output_error(Complex sum, Complex target) const;

  RuleOptions options_;
  double margin_cosine_;
  Complex inward_;      // the normal of a sector's lower border, with its bisector at 1
  double least_depth_;  // how far from the borders the margin lies, on the unit circle
};

}  // namespace somics::mlmvn
