#include "som/search/narrow_nodes.hpp"

#include <cmath>

#include "core/dispatch.hpp"

namespace somics::som {

bool NarrowNodes::pay(Index rows, const NodeTable& table) {
  const Index features = table.full.features;
  return simd::kernels<simd::NarrowKernels>().fast && rows >= 512 && table.nodes >= 32 &&
         features >= 10 && features <= 4096;
}

NarrowNodes::NarrowNodes(const NodeTable& table)
    : words(ceil_div(table.full.features, 2)),
      error(table.full.error + 1.05 * std::sqrt(table.full.features) / simd::narrow_length),
      negated(table.nodes * words),
      units(table.nodes),
      bias(table.nodes),
      slack(table.nodes) {
  const ScreenNodes& full = table.full;
  for (Index node = 0; node < table.nodes; ++node) {
    const double square = 2.0 * full.bias[node] / (1.0 - full.error);
    units[node] = std::sqrt(square + 1e-30) / simd::narrow_length;
    bias[node] = (1.0 - error) * square / 2;
    slack[node] = error * square;
    for (Index j = 0; j < full.features; ++j) {
      const std::uint16_t value = std::lrint(full.negated[node * full.features + j] / units[node]);
      negated[node * words + j / 2] |= std::uint32_t{value} << j % 2 * 16;
    }
  }
}

}  // namespace somics::som
