#include "som/search/node_table.hpp"

#include <Eigen/Core>
#include <numeric>

#include "core/product.hpp"
#include "som/search/sketch_axes.hpp"

namespace somics::som {
namespace {

using Row = Eigen::Map<Eigen::ArrayXd>;
using ConstRow = Eigen::Map<const Eigen::ArrayXd>;

Index axes_for(Index features) { return features <= 24 ? 0 : std::min<Index>(features / 3, 24); }

ScreenNodes allocate(Index nodes, Index features, float error) {
  return {features, error, std::vector<float>(nodes * features), std::vector<float>(nodes)};
}

void set_node(ScreenNodes& screen, Index node, std::span<const double> values, double square) {
  std::transform(values.begin(), values.end(), &screen.negated[node * screen.features],
                 [](double value) { return static_cast<float>(-value); });
  screen.bias[node] = (1.0 - screen.error) * square / 2;
}

}  // namespace

AlignedVector<double> padded_weights(MatrixView<const double> weights) {
  const Index stride = round_up(weights.columns, simd::row_padding);
  AlignedVector<double> padded(weights.rows * stride);
  for (Index node = 0; node < weights.rows; ++node) {
    std::copy_n(&weights(node, 0), weights.columns, &padded[node * stride]);
  }
  return padded;
}

AlignedVector<float> ScreenNodes::tiled() const {
  const Index nodes = std::ssize(bias);
  AlignedVector<float> tiles(round_up(nodes, simd::tile_nodes) * features);
  for (Index node = 0; node < nodes; ++node) {
    const Index lane = node % simd::tile_nodes;
    float* column = &tiles[(node - lane) * features + lane];
    for (Index j = 0; j < features; ++j)
      column[j * simd::tile_nodes] = -negated[node * features + j];
  }
  return tiles;
}

NodeTable::NodeTable(MatrixView<const double> weights, bool prune, Team& team)
    : nodes(weights.rows),
      exact(padded_weights(weights)),
      centre(round_up(weights.columns, simd::row_padding)),
      slack(nodes),
      all(nodes) {
  const Index features = weights.columns;
  std::iota(all.begin(), all.end(), 0);
  const auto weights_of = [&](Index node) { return ConstRow(&weights(node, 0), features); };

  Row mean(centre.data(), features);
  for (Index node = 0; node < nodes; ++node) mean += weights_of(node);
  mean /= nodes;
  double extent = 0;
  for (Index node = 0; node < nodes; ++node) {
    extent = std::max(extent, (weights_of(node) - mean).abs().maxCoeff());
  }
  scale = extent > 0 ? std::ldexp(1.0, -std::max(std::ilogb(extent), -1000)) : 1;
  underflow = std::clamp(1e-300 * scale * scale, 1e-30, 1e37);

  // Nodes first, first + step, ... centred and scaled.
  const auto standardized = [&](Index first, Index count, Index step) {
    Matrix<double> result(count, features);
    for (Index k = 0; k < count; ++k) {
      Row(&result(k, 0), features) = (weights_of(first + k * step) - mean) * scale;
    }
    return result;
  };

  full = allocate(nodes, features, 4 * (features + 8) * 0x1p-24f);
  Matrix<double> projection;
  if (prune && axes_for(features) > 0) {
    const Index step = ceil_div(nodes, 6 * axes_for(features)) | 1;
    const auto found =
        sketch_axes(standardized(0, ceil_div(nodes, step), step), axes_for(features));
    axes.assign(found.values.begin(), found.values.end());
    zeros.resize(found.rows);
    sketch = allocate(nodes, found.rows + 1, 4 * full.error);
    projection = transposed<double>(found);
  }

  team.for_ranges(nodes, ceil_div(1 << 14, features), [&](Index begin, Index end, int) {
    const auto values = standardized(begin, end - begin, 1);
    Matrix<double> sketches(values.rows, sketch.features);
    if (projection.columns > 0) {
      simd::kernels<simd::ProductKernels>().add_product(
          {values.rows, features, projection.columns, values.values.data(), features, 1,
           projection.values.data(), projection.columns, sketches.values.data(), sketches.columns});
    }
    for (Index k = 0; k < values.rows; ++k) {
      const double square = ConstRow(&values(k, 0), features).square().sum();
      set_node(full, begin + k, values.row(k), square);
      slack[begin + k] = full.error * square;
      if (!sketched()) continue;
      const double left = square - ConstRow(&sketches(k, 0), sketch.features).square().sum();
      sketches.row(k).back() = std::sqrt(std::max(left, 0.0) + 1e-10 * square);
      set_node(sketch, begin + k, sketches.row(k), square);
    }
  });
  if (prune) coarse_tiles = coarse().tiled();
}

}  // namespace somics::som
