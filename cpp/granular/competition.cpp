#include "granular/competition.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "granular/partition.hpp"

namespace somics::granular {
namespace {

// A wide neighbourhood leads every start to the same clusters, and a narrow one keeps what chance
// gave it. So the starts range from the full width down to this fraction of it.
constexpr double most_narrowing = 8;
constexpr int final_rounds = 10;

Matrix<double> draw_rows(MatrixView<const double> table, Index count, Random& random) {
  std::vector<RowIndex> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  Matrix<double> drawn(count, table.columns);
  for (Index i = 0; i < count; ++i) std::ranges::copy(table.row(order[i]), &drawn(i, 0));
  return drawn;
}

Matrix<double> best_start(MatrixView<const double> table, const Options& options, Team& team) {
  const fuzzy_rough::ScaledTable scaled(table, team);
  // A node that starts at a row with missing values has the features' means there.
  const auto mean = cluster_means(table, std::vector<std::int32_t>(table.rows), 1, team);
  Matrix<double> blank(options.clusters, table.columns);
  for (Index k = 0; k < blank.rows; ++k) {
    std::ranges::transform(mean.values, &blank(k, 0), fuzzy_rough::or_zero);
  }

  std::mutex lock;
  std::pair<double, Index> best{fuzzy_rough::infinity, options.starts};
  Matrix<double> centres = blank;
  team.for_each(options.starts, [&](Index start, int) {
    Random random(options.seed, start + 1);
    som::OnlineNodes nodes(blank, options.unit);
    nodes.place(draw_rows(table, options.clusters, random));
    const double narrowing = std::pow(most_narrowing, start / std::max(1.0, options.starts - 1.0));
    learn(scaled, nodes, options.learning, narrowing, random, team);
    const std::pair result{settle(table, nodes, 1, team).error, start};
    const std::scoped_lock guard(lock);
    if (result < best) best = result, centres = nodes.weights();
  });
  return centres;
}

}  // namespace

Matrix<double> find_centres(MatrixView<const double> table, const Options& options, Team& team) {
  Random random(options.seed);
  const bool sampled = options.sample_size < table.rows;
  const auto sample = sampled ? draw_rows(table, options.sample_size, random) : Matrix<double>();
  som::OnlineNodes nodes(best_start(sampled ? sample.view() : table, options, team), options.unit);
  settle(table, nodes, final_rounds, team);
  return nodes.weights();
}

}  // namespace somics::granular
