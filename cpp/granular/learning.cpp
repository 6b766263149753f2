#include "granular/learning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "granular/partition.hpp"

namespace somics::granular {
namespace {

using namespace fuzzy_rough;

constexpr double last_width = 0.1;

// The long side of the squarest lattice that has exactly this many nodes.
Index long_side(Index nodes) {
  Index rows = std::sqrt(nodes);
  while (nodes % rows != 0) --rows;
  return nodes / rows;
}

// The dependencies as weights in the table's units. They lie above the clusters' means, so each
// feature's are shifted until their mean over the rows is the feature's own.
Matrix<double> fuzzy_weights(const ScaledTable& scaled, const DecisionClasses& classes,
                             Matrix<double> weights) {
  for (Index f = 0; f < weights.columns; ++f) {
    double excess = 0, size = 0;
    for (Index k = 0; k < weights.rows; ++k) {
      excess += or_zero(classes.sizes(k, f) * (weights(k, f) - classes.means(k, f)));
      size += classes.sizes(k, f);
    }
    const double range = scaled.inverse_range[f] > 0 ? 1 / scaled.inverse_range[f] : 0;
    for (Index k = 0; k < weights.rows; ++k) {
      weights(k, f) = scaled.low[f] + (weights(k, f) - excess / size) * range;
    }
  }
  return weights;
}

// The fuzzy distance between each two clusters, as a multiple of its mean.
Matrix<double> fuzzy_distances(const Granules& granules, bool with_boundary, Team& team) {
  const auto& [lower, upper] = granules;
  const Index count = lower.rows;
  Matrix<double> distances(count, count);
  double total = 0;
  for (Index v = 0; v < count; ++v) {
    team.checkpoint();
    for (Index k = 0; k < v; ++k) {
      double sum = 0;
      for (Index f = 0; f < lower.columns; ++f) {
        const double core = lower(v, f) - lower(k, f);
        const double boundary = with_boundary ? upper(v, f) - upper(k, f) - core : 0;
        sum += or_zero(core * core + boundary * boundary);
      }
      total += distances(v, k) = distances(k, v) = sum;
    }
  }
  const double mean = total > 0 ? total / (count * (count - 1) / 2) : 1;
  for (double& distance : distances.values) distance /= mean;
  return distances;
}

Matrix<double> lattice_distances(Index count) {
  const Index side = long_side(count);
  Matrix<double> distances(count, count);
  for (Index v = 0; v < count; ++v) {
    for (Index k = 0; k < count; ++k) {
      const Index down = v / side - k / side, across = v % side - k % side;
      distances(v, k) = std::sqrt(down * down + across * across);
    }
  }
  return distances;
}

}  // namespace

void learn(const ScaledTable& scaled, som::OnlineNodes& nodes, const LearningOptions& options,
           double narrowing, Random& random, Team& team) {
  const Index count = nodes.count(), side = long_side(count);
  const double first_width = std::max(1.0, side / 2.0) / narrowing;
  const double first_rate = options.learning_rate / std::sqrt(narrowing);
  std::vector<RowIndex> order(scaled.table.rows);
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::int32_t> labels;
  Matrix<double> distances = lattice_distances(count);

  // The first epoch is an ordinary SOM's, and supplies the first clusters.
  for (Index epoch = 0; epoch < options.epochs; ++epoch) {
    const bool fuzzy = epoch > 0 && options.node_distance != NodeDistance::lattice;
    const bool restart = epoch == 1 && options.fuzzy_init;
    // The approximations depend on nothing but the clusters, which soon stop changing.
    auto found = fuzzy || restart ? assign_rows(scaled.table, nodes, team).labels : labels;
    if (found != labels) {
      labels = std::move(found);
      const DecisionClasses classes = fuzzify(scaled, labels, count, team);
      const Granules granules = granulate(scaled, classes, Relation::order, team);
      if (restart) nodes.place(fuzzy_weights(scaled, classes, granules.lower));
      if (fuzzy)
        distances = fuzzy_distances(granules, options.node_distance == NodeDistance::fuzzy, team);
    }

    const double done = epoch / std::max(1.0, options.epochs - 1.0);
    const double width = first_width * std::pow(last_width / first_width, done);
    const double rate = first_rate * std::exp(-3.0 * epoch / options.epochs);
    const double reach = fuzzy ? side * width * width : 3 * width;
    Matrix<double> shares = distances;
    for (double& d : shares.values)
      d = d <= reach ? rate * std::exp(-d * d / (2 * width * width)) : 0;
    const auto around = [&](Index winner, double* out) {
      std::ranges::copy(shares.row(winner), out);
      return som::NodeRange{0, count};
    };
    random.shuffle(std::span(order));
    nodes.learn(as_rows(scaled.table), order, around, team);
  }
}

}  // namespace somics::granular
