#include "granular/competition.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "granular/condense.hpp"
#include "granular/partition.hpp"

namespace somics::granular {
namespace {

// A wide neighbourhood leads every start to the same clusters, and a narrow one keeps what chance
// gave it. So the starts range from the full width down to this fraction of it.
constexpr double most_narrowing = 8;
// A node's last few hundred rows decide where it ends, so more than this would add nothing.
constexpr Index rows_per_cluster = 1000;

// Nodes at the features' means, where they stay in any feature that their rows lack.
som::OnlineNodes blank_nodes(MatrixView<const double> table, const Options& options, Team& team) {
  const std::vector<double> means = feature_means(table, team);
  Matrix<double> weights(options.clusters, table.columns);
  for (Index k = 0; k < weights.rows; ++k) std::ranges::copy(means, &weights(k, 0));
  return {weights, options.unit};
}

// Returns the cluster of each row.
std::vector<std::int32_t> best_start(MatrixView<const double> table, const Options& options,
                                     Team& team) {
  const fuzzy_rough::ScaledTable scaled(table, team);
  const som::OnlineNodes blank = blank_nodes(table, options, team);
  std::mutex lock;
  std::pair<double, Index> least{fuzzy_rough::infinity, options.starts};
  std::vector<std::int32_t> labels;
  team.for_each(options.starts, [&](Index start, int) {
    Random random(options.seed, start + 1);
    som::OnlineNodes nodes = blank;
    nodes.place(draw_rows(table, options.clusters, random));
    const double narrowing = std::pow(most_narrowing, start / std::max(1.0, options.starts - 1.0));
    learn(scaled, nodes, options.learning, narrowing, random, team);
    exchange_rows(table, nodes, team);
    Partition partition = assign_rows(table, nodes, team);
    const std::scoped_lock guard(lock);
    if (!labels.empty() && least < std::pair(partition.squared_error, start)) return;
    least = {partition.squared_error, start};
    labels = std::move(partition.labels);
  });
  return labels;
}

}  // namespace

Matrix<double> find_centers(MatrixView<const double> table, const Options& options, Team& team) {
  Random random(options.seed);
  const Index enough = rows_per_cluster * options.clusters;
  const bool sampled = options.condense && table.rows > enough;
  const Matrix<double> sample = draw_rows(table, sampled ? enough : 0, random);
  const MatrixView<const double> rows = sampled ? sample.view() : table;
  const auto folded = options.condense ? fold_features(rows, options.unit, team) : std::nullopt;
  const auto labels = best_start(folded ? folded->view() : rows, options, team);

  som::OnlineNodes nodes = blank_nodes(rows, options, team);
  nodes.place(cluster_means(rows, labels, options.clusters, team));
  settle(table, nodes, team);
  return nodes.weights();
}

}  // namespace somics::granular
