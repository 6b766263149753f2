// Layers of multi-valued neurons, and the pass of some rows through them.
#pragma once

#include <vector>

#include "core/aligned.hpp"
#include "mlmvn/algebra.hpp"
#include "mlmvn/inputs.hpp"

namespace somics::mlmvn {

// A layer is (1 + inputs) x neurons, with the biases in row 0.
using Network = std::vector<ComplexMatrix>;
using NetworkView = std::vector<ComplexView>;

// A copy of a network whose layers start on cache lines, where a wide one learns a third faster.
class AlignedNetwork {
 public:
  explicit AlignedNetwork(const Network& network);
  AlignedNetwork(const AlignedNetwork&) = delete;

  std::vector<MatrixView<Complex>> layers;

 private:
  std::vector<AlignedVector<Complex>> storage_;
};

// The signals of a block of rows. Hidden neurons are discrete with `sectors`, continuous with 0.
class Pass {
 public:
  Pass(NetworkView network, int sectors);

  // `inputs` is rows x (1 + features), as from `encode`. It must outlive the use of the signals.
  void forward(ComplexView inputs);

  // Recomputes what a hidden layer sends on, from its sums.
  void activate(Index layer);

  const NetworkView& network() const { return network_; }
  Index last() const { return std::ssize(network_) - 1; }
  ComplexView inputs(Index layer) const { return layer == 0 ? inputs_ : outputs_[layer - 1]; }

  std::vector<ComplexMatrix> sums;             // per layer, rows x neurons
  std::vector<Matrix<double>> inverse_moduli;  // of the hidden layers' sums
  std::vector<ComplexMatrix> errors;           // shaped like the sums, for the learning rule

 private:
  void resize(Index rows);

  NetworkView network_;
  std::vector<Complex> roots_;
  ComplexView inputs_;
  std::vector<ComplexMatrix> outputs_;  // of the hidden layers, behind a column of ones
  Multiplier multiplier_;
};

// The weighted sums of the output neurons, as rows x (networks x outputs). `values` is rows x
// features, and `sectors` is as for a Pass.
ComplexMatrix output_sums(const std::vector<NetworkView>& networks, int sectors,
                          MatrixView<const double> values, const Encoding& encoding, Team& team);

}  // namespace somics::mlmvn
