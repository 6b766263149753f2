#include "som/search/node_groups.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <utility>

namespace somics::som {
namespace {

using Keyed = std::pair<float, NodeIndex>;

// Cuts the points in two across their principal axis, at the multiple of `size` where 2-means
// would.
void split(MatrixView<const float> points, std::span<Keyed> part, Index size) {
  const Index count = std::ssize(part), step = 1 + count / 32;
  if (count <= size) return;
  const auto point = [&](NodeIndex node) {
    return Eigen::Map<const Eigen::VectorXf>(&points(node, 0), points.columns);
  };
  Eigen::MatrixXf sample(points.columns, ceil_div(count, step));
  for (Index k = 0; k < sample.cols(); ++k) sample.col(k) = point(part[k * step].second);
  sample.colwise() -= sample.rowwise().mean().eval();
  Index farthest;
  sample.colwise().squaredNorm().maxCoeff(&farthest);
  Eigen::VectorXf axis = sample.col(farthest);
  for (int round = 0; round < 2; ++round)
    axis = (sample * (sample.transpose() * axis)).normalized();

  double total = 0, before = 0, best = -1;
  for (auto& [key, node] : part) total += key = axis.dot(point(node));
  std::sort(part.begin(), part.end());
  Index cut = size;
  for (Index k = 0; k < count; before += part[k++].first) {
    // Neither side gets under an eighth, which keeps the tree shallow.
    if (k % size != 0 || 8 * k < count || (8 * k > 7 * count && k > size)) continue;
    const double gain = std::pow(before - total * k / count, 2) / (k * (count - k));
    if (gain > best) best = gain, cut = k;
  }
  split(points, part.first(cut), size);
  split(points, part.subspan(cut), size);
}

}  // namespace

std::vector<NodeIndex> order_in_groups(MatrixView<const float> points, Index size) {
  std::vector<Keyed> keyed(points.rows);
  for (NodeIndex node = 0; node < points.rows; ++node) keyed[node].second = node;
  split(points, keyed, size);
  std::vector<NodeIndex> order(points.rows);
  std::ranges::transform(keyed, order.begin(), &Keyed::second);
  return order;
}

}  // namespace somics::som
