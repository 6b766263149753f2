#include "som/search/node_table.hpp"

#include <Eigen/Core>
#include <numeric>

#include "core/product.hpp"
#include "som/search/node_groups.hpp"
#include "som/search/sketch_axes.hpp"

namespace somics::som {
namespace {

using Row = Eigen::Map<Eigen::ArrayXd>;
using ConstRow = Eigen::Map<const Eigen::ArrayXd>;

constexpr Index tile = simd::tile_nodes;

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

NodeTable::NodeTable(MatrixView<const double> weights, bool prune, Team& team)
    : nodes(weights.rows),
      groups(ceil_div(nodes, tile)),
      center_tiles(ceil_div(groups, tile)),
      exact(padded_weights(weights)),
      center(round_up(weights.columns, simd::row_padding)),
      full(allocate(nodes + groups, weights.columns,
                    5 * (weights.columns + 8) / (0x1p24f - weights.columns))),
      slack(nodes + groups),
      radii(groups),
      all(nodes + groups) {
  const Index features = weights.columns;
  std::iota(all.begin(), all.end(), 0);

  Row mean(center.data(), features);
  for (Index node = 0; node < nodes; ++node) mean += ConstRow(&weights(node, 0), features);
  mean /= nodes;
  double extent = 0;
  for (Index node = 0; node < nodes; ++node) {
    extent = std::max(extent, (ConstRow(&weights(node, 0), features) - mean).abs().maxCoeff());
  }
  if (extent > 0) scale = std::ldexp(1.0, -std::max(std::ilogb(extent), -1000));
  underflow = std::clamp(1e-300 * scale * scale, 1e-30, 1e37);

  if (prune && features > 16) choose_axes();
  const Index grain = ceil_div(1 << 14, features);
  team.for_ranges(nodes, grain, [&](Index begin, Index end, int) {
    enter(begin, standardized(std::span(all).subspan(begin, end - begin)));
  });

  members = prune ? order_in_groups({coarse().negated.data(), nodes, coarse().features}, tile)
                  : std::vector(all.begin(), all.begin() + nodes);
  members.resize(groups * tile, members.back());
  members.insert(members.end(), all.begin() + nodes, all.end());
  members.resize((groups + center_tiles) * tile, members.back());
  if (!prune) return;
  team.for_ranges(groups, ceil_div(4 * grain, tile),
                  [&](Index begin, Index end, int) { enter_centers(begin, end); });
}

Matrix<double> NodeTable::standardized(std::span<const NodeIndex> which) const {
  Matrix<double> values(std::ssize(which), full.features);
  const ConstRow mean(center.data(), values.columns);
  for (Index k = 0; k < values.rows; ++k) {
    const ConstRow node(&exact[which[k] * center.size()], values.columns);
    Row(&values(k, 0), values.columns) = (node - mean) * scale;
  }
  return values;
}

void NodeTable::choose_axes() {
  const Index most = std::min<Index>(full.features / 3, 24), step = ceil_div(nodes, 6 * most) | 1;
  std::vector<NodeIndex> sample;
  for (Index node = 0; node < nodes; node += step) sample.push_back(node);
  const auto found = sketch_axes(standardized(sample), most);
  axes.assign(found.values.begin(), found.values.end());
  zeros.resize(found.rows);
  projection_ = transposed<double>(found);
  sketch = allocate(nodes + groups, found.rows + 1, 4 * full.error);
}

void NodeTable::enter(Index first, MatrixView<const double> values) {
  Matrix<double> coordinates(values.rows, projection_.columns);
  add_product(values, projection_, coordinates.view());
  std::vector<double> sketched_node(sketch.features);
  for (Index k = 0; k < values.rows; ++k) {
    const double square = ConstRow(&values(k, 0), values.columns).square().sum();
    set_node(full, first + k, values.row(k), square);
    slack[first + k] = full.error * square;
    if (!sketched()) continue;
    const double left =
        square - ConstRow(coordinates.row(k).data(), coordinates.columns).square().sum();
    std::ranges::copy(coordinates.row(k), sketched_node.begin());
    sketched_node.back() = std::sqrt(std::max(left, 0.0) + 1e-10 * square);
    set_node(sketch, first + k, sketched_node, square);
  }
}

void NodeTable::enter_centers(Index begin, Index end) {
  Matrix<double> centers(end - begin, full.features);
  for (Index group = begin; group < end; ++group) {
    const auto values = standardized(std::span(members).subspan(group * tile, tile));
    Row mean(&centers(group - begin, 0), centers.columns);
    for (Index k = 0; k < tile; ++k) mean += ConstRow(&values(k, 0), values.columns) / tile;
    for (Index k = 0; k < tile; ++k) {
      const double square = (ConstRow(&values(k, 0), values.columns) - mean).square().sum();
      radii[group] = std::max<float>(radii[group], std::sqrt(square));
    }
  }
  enter(nodes + begin, centers);
}

AlignedVector<float> NodeTable::tiles() const {
  const Index features = full.features;
  AlignedVector<float> values(members.size() * features);
  for (Index at = 0; at < std::ssize(members); ++at) {
    float* column = &values[(at - at % tile) * features + at % tile];
    const float* negated = &full.negated[members[at] * features];
    for (Index j = 0; j < features; ++j) column[j * tile] = -negated[j];
  }
  return values;
}

}  // namespace somics::som
