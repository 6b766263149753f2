#include "mlmvn/network.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace somics::mlmvn {
namespace {

constexpr double turn = 2 * std::numbers::pi;

Index sector_of(Complex z, Index sectors) {
  const double place = std::floor(std::arg(z) / turn * static_cast<double>(sectors));
  return std::isnan(place) ? 0 : (static_cast<Index>(place) + sectors) % sectors;
}

}  // namespace

AlignedNetwork::AlignedNetwork(const Network& network) {
  for (const ComplexMatrix& layer : network) {
    auto& weights = storage_.emplace_back(layer.values.begin(), layer.values.end());
    layers.push_back({weights.data(), layer.rows, layer.columns});
  }
}

Pass::Pass(NetworkView network, int sectors) : network_(std::move(network)) {
  for (int j = 0; j < sectors; ++j) roots_.push_back(std::polar(1.0, turn * j / sectors));
}

void Pass::resize(Index rows) {
  sums.clear();
  inverse_moduli.clear();
  outputs_.clear();
  for (const ComplexView& layer : network_) {
    sums.emplace_back(rows, layer.columns);
    inverse_moduli.emplace_back(rows, layer.columns);
    outputs_.emplace_back(rows, layer.columns + 1, 1);
  }
  errors = sums;
}

void Pass::forward(ComplexView inputs) {
  if (inputs.rows != inputs_.rows) resize(inputs.rows);
  inputs_ = inputs;
  for (Index layer = 0; layer <= last(); ++layer) {
    multiplier_.multiply(this->inputs(layer), network_[layer], sums[layer].view());
    if (layer < last()) activate(layer);
  }
}

void Pass::activate(Index layer) {
  std::ranges::transform(sums[layer].values, inverse_moduli[layer].values.begin(),
                         [](const Complex& z) { return inverse_modulus(z); });
  for (Index row = 0; row < inputs_.rows; ++row) {
    const auto z = sums[layer].row(row);
    const auto inverse = inverse_moduli[layer].row(row);
    const auto output = outputs_[layer].row(row).subspan(1);
    if (roots_.empty()) {
      for (Index j = 0; j < std::ssize(z); ++j) output[j] = z[j] * inverse[j];
    } else {
      for (Index j = 0; j < std::ssize(z); ++j) output[j] = roots_[sector_of(z[j], roots_.size())];
    }
  }
}

ComplexMatrix output_sums(const std::vector<NetworkView>& networks, int sectors,
                          MatrixView<const double> values, const Encoding& encoding, Team& team) {
  const Index outputs = networks[0].back().columns;
  ComplexMatrix result(values.rows, std::ssize(networks) * outputs);
  team.for_ranges(values.rows, 32, [&](Index begin, Index end, int) {
    Team alone(1);
    const ComplexMatrix inputs = encode(some_rows(values, begin, end), encoding, alone);
    for (Index member = 0; member < std::ssize(networks); ++member) {
      team.checkpoint();
      Pass pass(networks[member], sectors);
      pass.forward(inputs);
      for (Index row = begin; row < end; ++row) {
        std::ranges::copy(pass.sums.back().row(row - begin), &result(row, member * outputs));
      }
    }
  });
  return result;
}

}  // namespace somics::mlmvn
