#include "mlmvn/rule.hpp"

#include <algorithm>
#include <numbers>

namespace somics::mlmvn {
namespace {

Complex in_unit_square(Random& random) {
  const double real = random.uniform() - 0.5;
  return {real, random.uniform() - 0.5};
}

// Adds error * share(weight) to the error of each neuron below, for each neuron of `layer`.
template <class Share>
void send_down(Pass& pass, Index layer, Index neuron, Share share) {
  const ComplexView weights = pass.network()[layer];
  for (Index row = 0; row < pass.errors[layer].rows; ++row) {
    const Complex error = pass.errors[layer](row, neuron);
    if (error == 0.0) continue;
    const auto below = pass.errors[layer - 1].row(row);
    for (Index j = 1; j < weights.rows; ++j) {
      below[j - 1] += times(error, std::conj(weights(j, neuron))) * share(weights(j, neuron));
    }
  }
}

}  // namespace

Rule::Rule(const RuleOptions& options)
    : options_(options), margin_cosine_(std::cos(options.margin)) {
  const double half_sector = std::numbers::pi / std::max(options.output_sectors, 1);
  inward_ = {std::sin(half_sector), std::cos(half_sector)};
  least_depth_ = std::sin(half_sector - options.margin);
}

Network Rule::initial_network(std::span<const Index> sizes, Random& random) const {
  Network network;
  for (Index layer = 0; layer + 1 < std::ssize(sizes); ++layer) {
    ComplexMatrix& weights = network.emplace_back(sizes[layer] + 1, sizes[layer + 1]);
    for (Complex& weight : weights.values) weight = in_unit_square(random);
    if (options_.paper) continue;
    // Equal moduli, and a bias that makes every sum 1 at the mean input. That input is 0 for the
    // first layer, so it is 1 for the others.
    const double modulus = layer == 0 ? options_.initial_scale : 1 / std::sqrt(sizes[layer]);
    std::ranges::fill(weights.row(0), 1);
    for (Index j = 1; j < weights.rows; ++j) {
      for (Index neuron = 0; neuron < weights.columns; ++neuron) {
        weights(j, neuron) *= modulus * inverse_modulus(weights(j, neuron));
        if (layer > 0) weights(0, neuron) -= weights(j, neuron);
      }
    }
  }
  return network;
}

Complex Rule::output_error(Complex sum, Complex target) const {
  const Complex turned = times(sum, std::conj(target));
  if (options_.paper || options_.output_sectors == 0) {
    const double inverse = inverse_modulus(sum);
    if (turned.real() * inverse >= margin_cosine_) return 0;
    return target - (options_.paper ? sum * inverse : sum);
  }
  // Move straight away from the nearer border, until as deep in the sector as the target is.
  const Complex inward = turned.imag() < 0 ? inward_ : std::conj(inward_);
  const double depth = times(turned, std::conj(inward)).real();
  if (depth >= least_depth_) return 0;
  return times(inward, target) * std::min(inward.real() - depth, 2.0);
}

double Rule::find_errors(Pass& pass, ComplexView targets) const {
  double total = 0;
  for (Index j = 0; j < targets.size(); ++j) {
    const Complex error = output_error(pass.sums.back().values[j], targets.data[j]);
    total += squared(pass.errors.back().values[j] = error);
  }
  return total;
}

void Rule::backpropagate(Pass& pass, Index lowest) const {
  for (Index layer = pass.last(); layer >= lowest; --layer) {
    if (layer > lowest) std::ranges::fill(pass.errors[layer - 1].values, 0);
    auto& errors = pass.errors[layer].values;
    const ComplexView weights = pass.network()[layer];
    const bool hidden = layer < pass.last();
    if (options_.paper && layer > 0) {
      // A neuron shares its error equally with its inputs.
      for (Complex& error : errors) error /= static_cast<double>(weights.rows);
    } else if (!options_.paper && hidden) {
      // Only a turn changes a hidden neuron's output.
      for (Index j = 0; j < std::ssize(errors); ++j) {
        const Complex output = pass.sums[layer].values[j] * pass.inverse_moduli[layer].values[j];
        errors[j] = times(output, {0, times(errors[j], std::conj(output)).imag()});
      }
    }
    for (Index neuron = 0; layer > lowest && neuron < weights.columns; ++neuron) {
      if (pass.errors[layer].rows == 1 && errors[neuron] == 0.0) continue;
      if (options_.paper) {
        send_down(pass, layer, neuron, [](Complex w) { return 1 / (squared(w) + 1e-200); });
      } else {
        double length = 1e-200;
        for (Index j = 1; j < weights.rows; ++j) length += squared(weights(j, neuron));
        send_down(pass, layer, neuron, [share = 1 / length](Complex) { return share; });
      }
    }
    if (!hidden) continue;
    for (Index j = 0; j < std::ssize(errors); ++j)
      errors[j] *= pass.inverse_moduli[layer].values[j];
  }
}

}  // namespace somics::mlmvn
