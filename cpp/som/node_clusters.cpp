#include "som/node_clusters.hpp"

#include <Eigen/Core>
#include <queue>
#include <tuple>

#include "core/require.hpp"

namespace somics::som {
namespace {

template <class... Fields>
using MinHeap =
    std::priority_queue<std::tuple<Fields...>, std::vector<std::tuple<Fields...>>, std::greater<>>;
using Neighbours = std::vector<std::vector<NodeIndex>>;

double squared_distance(MatrixView<const double> points, Index a, Index b) {
  using Row = Eigen::Map<const Eigen::VectorXd>;
  return (Row(&points(a, 0), points.columns) - Row(&points(b, 0), points.columns)).squaredNorm();
}

// The edges between different patches, as lists of neighbours.
template <class PatchOf>
Neighbours neighbours_of(MatrixView<const NodeIndex> edges, Index nodes, PatchOf patch_of) {
  Neighbours neighbours(nodes);
  for (Index edge = 0; edge < edges.rows; ++edge) {
    const NodeIndex a = patch_of(edges(edge, 0)), b = patch_of(edges(edge, 1));
    if (a == b) continue;
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  return neighbours;
}

// Dijkstra's search from all occupied nodes at once, so each patch is connected.
std::vector<NodeIndex> nearest_occupied(MatrixView<const double> weights,
                                        std::span<const double> hits,
                                        MatrixView<const NodeIndex> edges) {
  const auto neighbours = neighbours_of(edges, weights.rows, std::identity{});
  std::vector<NodeIndex> owner(weights.rows, no_node);
  MinHeap<double, NodeIndex, NodeIndex> frontier;  // path length, node, owner
  const auto settle = [&](double length, NodeIndex node, NodeIndex source) {
    owner[node] = source;
    for (const NodeIndex next : neighbours[node]) {
      if (hits[next] > 0 || owner[next] != no_node) continue;
      frontier.emplace(length + std::sqrt(squared_distance(weights, node, next)), next, source);
    }
  };
  for (NodeIndex node = 0; node < weights.rows; ++node) {
    if (hits[node] > 0) settle(0, node, node);
  }
  while (!frontier.empty()) {
    const auto [length, node, source] = frontier.top();
    frontier.pop();
    if (owner[node] == no_node) settle(length, node, source);
  }
  require(std::find(owner.begin(), owner.end(), no_node) == owner.end(), "a node is cut off");
  return owner;
}

NodeIndex root_of(std::vector<NodeIndex>& parent, NodeIndex node) {
  while (parent[node] != node) node = parent[node] = parent[parent[node]];
  return node;
}

// Merges patches, which `parent` holds as a union-find forest, until `clusters` are left.
void merge_by_ward(MatrixView<const double> weights, std::span<const double> hits,
                   Neighbours neighbours, Index clusters, std::vector<NodeIndex>& parent,
                   Team& team) {
  Matrix<double> centers(weights);
  std::vector<double> sizes(hits.begin(), hits.end());
  std::vector<Index> changed_at(weights.rows);
  MinHeap<double, NodeIndex, NodeIndex, Index> offers;  // cost, the pair, when it was priced
  Index now = 0;

  const auto price_merges = [&](NodeIndex a) {
    auto& others = neighbours[a];
    for (NodeIndex& other : others) other = root_of(parent, other);
    std::erase(others, a);
    std::sort(others.begin(), others.end());
    others.erase(std::unique(others.begin(), others.end()), others.end());
    for (const NodeIndex b : others) {
      const double weight = sizes[a] * sizes[b] / (sizes[a] + sizes[b]);
      offers.emplace(weight * squared_distance(centers, a, b), std::min(a, b), std::max(a, b), now);
    }
  };
  for (NodeIndex node = 0; node < weights.rows; ++node) price_merges(node);

  Index left = std::count_if(hits.begin(), hits.end(), [](auto count) { return count > 0; });
  while (left > clusters && !offers.empty()) {
    const auto [cost, a, b, priced_at] = offers.top();
    offers.pop();
    if (priced_at < std::max(changed_at[a], changed_at[b])) continue;
    team.checkpoint();
    const double share = sizes[b] / (sizes[a] + sizes[b]);
    for (Index j = 0; j < centers.columns; ++j) {
      centers(a, j) += share * (centers(b, j) - centers(a, j));
    }
    sizes[a] += sizes[b];
    parent[b] = a;
    changed_at[a] = changed_at[b] = ++now;
    neighbours[a].insert(neighbours[a].end(), neighbours[b].begin(), neighbours[b].end());
    neighbours[b] = {};
    price_merges(a);
    --left;
  }
}

}  // namespace

std::vector<NodeIndex> cluster_nodes(MatrixView<const double> weights, std::span<const double> hits,
                                     MatrixView<const NodeIndex> edges, Index clusters,
                                     Team& team) {
  auto parent = nearest_occupied(weights, hits, edges);
  auto neighbours = neighbours_of(edges, weights.rows, [&](NodeIndex n) { return parent[n]; });
  merge_by_ward(weights, hits, std::move(neighbours), clusters, parent, team);

  std::vector<NodeIndex> cluster_of(weights.rows, no_node);
  NodeIndex next_number = 0;
  for (NodeIndex node = 0; node < weights.rows; ++node) {
    const NodeIndex root = root_of(parent, node);
    if (cluster_of[root] == no_node) cluster_of[root] = next_number++;
    cluster_of[node] = cluster_of[root];
  }
  return cluster_of;
}

}  // namespace somics::som
