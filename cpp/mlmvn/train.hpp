// Trains a committee of networks, each on its own thread and its own stream of random numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mlmvn/inputs.hpp"
#include "mlmvn/network.hpp"
#include "mlmvn/rule.hpp"

namespace somics::mlmvn {

struct TrainOptions {
  std::vector<Index> hidden_sizes;  // the neurons of each hidden layer
  int hidden_sectors = 0;           // 0 for continuous hidden neurons
  RuleOptions rule;
  bool least_squares = false;  // a layer at a time, or else a row at a time
  double ridge = 0;            // the penalty of least squares
  double learning_rate = 1;    // the share of an error that a step corrects
  // The rate halves whenever the error stops falling by this share. Without it, the rate stays, and
  // only the margin ends training.
  std::optional<double> tolerance;
  Index max_iterations = 0;
  Index networks = 1;
  std::uint64_t seed = 0;
};

struct Trained {
  Network network;
  std::vector<double> losses;  // the mean squared error at each iteration
  bool converged = false;
};

// `values` is rows x features, and `targets` rows x outputs, on the unit circle. `held_out_by` has,
// for each row, the network that must not see it, or -1.
std::vector<Trained> train(MatrixView<const double> values, const Encoding& encoding,
                           ComplexView targets, std::span<const std::int64_t> held_out_by,
                           const TrainOptions& options, Team& team);

}  // namespace somics::mlmvn
