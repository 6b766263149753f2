#include "neighborly/grow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/dispatch.hpp"
#include "neighborly/points.hpp"

namespace somics::neighborly {
namespace {

class Grower {
 public:
  Grower(const Table<float>& table, const GrowOptions& options, Random& random)
      : table_(table),
        options_(options),
        random_(random),
        nodes_(0, table.values.columns),
        region_of_row_(table.values.rows),
        past_regions_(options.past_memory ? table.values.rows : 0) {}

  void start_epoch() {
    std::ranges::fill(members_by_class_, 0);
    if (!options_.past_memory) std::ranges::fill(cardinality_, 0);
  }

  void present(Index row, float learning_rate) {
    const auto values = table_.values.row(row);
    const Index count = kernels_.fire(nodes_.blocks(), values.data(), options_.firing,
                                      options_.reach, fired_.data());
    if (count == 0) return join(row, add_node(row));

    const auto winner = choose_winner(std::span(fired_).first(count), table_.classes[row]);
    join(row, winner);
    for (Index a = 0; a < std::ssize(values); ++a) {
      if (std::isnan(values[a])) continue;
      float& weight = nodes_(winner, a);
      weight = std::isnan(weight) ? values[a] : weight + learning_rate * (values[a] - weight);
    }
  }

  Regions finish() && {
    Matrix<float> weights(nodes_.size(), table_.values.columns);
    for (Index node = 0; node < weights.rows; ++node) {
      for (Index a = 0; a < weights.columns; ++a) weights(node, a) = nodes_(node, a);
    }
    Matrix<std::int32_t> counts({members_by_class_.data(), weights.rows, table_.class_count});
    return {std::move(weights), std::move(classes_), std::move(counts), std::move(region_of_row_)};
  }

 private:
  std::int32_t add_node(Index row) {
    nodes_.add(table_.values.row(row));
    classes_.push_back(table_.classes[row]);
    cardinality_.push_back(0);
    fired_.push_back(0);
    members_by_class_.resize(nodes_.size() * table_.class_count);
    return nodes_.size() - 1;
  }

  // The largest region of the row's class; failing that, the smallest of any; then by lot.
  std::int32_t choose_winner(std::span<std::int32_t> fired, std::int32_t own_class) {
    const auto rank = [&](std::int32_t node) {
      // Negative, and falling with size, for another class. A branch here would be a coin toss.
      return cardinality_[node] ^ -(classes_[node] != own_class);
    };
    std::int32_t best = rank(fired[0]);
    for (const auto node : fired) best = std::max(best, rank(node));
    Index tied = 0;
    for (const auto node : fired) {
      fired[tied] = node;
      tied += rank(node) == best;
    }
    return fired[tied > 1 ? random_.below(tied) : 0];
  }

  void join(Index row, std::int32_t node) {
    region_of_row_[row] = node;
    if (!options_.past_memory || is_first_visit(row, node)) ++cardinality_[node];
    auto* members = &members_by_class_[node * table_.class_count];
    const auto own_class = table_.classes[row];
    ++members[own_class];
    classes_[node] = members[own_class] > members[classes_[node]] ? own_class : classes_[node];
  }

  bool is_first_visit(Index row, std::int32_t node) {
    auto& visited = past_regions_[row];
    if (std::ranges::find(visited, node) != visited.end()) return false;
    visited.push_back(node);
    return true;
  }

  const Table<float>& table_;
  const GrowOptions& options_;
  Random& random_;
  const simd::NeighborlyKernels kernels_ = simd::kernels<simd::NeighborlyKernels>();

  Points nodes_;
  std::vector<std::int32_t> classes_, cardinality_, members_by_class_, fired_, region_of_row_;
  std::vector<std::vector<std::int32_t>> past_regions_;
};

}  // namespace

Regions grow_regions(const Table<float>& table, GrowOptions options, Random& random, Team& team) {
  const std::span values(table.values.data, table.values.size());
  if (options.firing == simd::Firing::mean &&
      std::ranges::none_of(values, [](float value) { return std::isnan(value); })) {
    options.firing = simd::Firing::complete_mean;
  }
  Grower grower(table, options, random);
  std::vector<Index> order(table.values.rows);
  std::iota(order.begin(), order.end(), 0);
  float learning_rate = options.learning_rate;
  for (int epoch = 0; epoch < options.epochs; ++epoch, learning_rate *= options.decay) {
    random.shuffle(std::span(order));
    grower.start_epoch();
    for (Index step = 0; step < std::ssize(order); ++step) {
      if (step % 256 == 0) team.checkpoint();
      grower.present(order[step], learning_rate);
    }
  }
  return std::move(grower).finish();
}

}  // namespace somics::neighborly
