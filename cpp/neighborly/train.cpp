#include "neighborly/train.hpp"

#include <algorithm>
#include <cmath>

#include "neighborly/prepare.hpp"

namespace somics::neighborly {
namespace {

// A copy of some rows and attributes.
struct Sample {
  std::vector<Index> rows;
  Matrix<float> values;
  std::vector<std::int32_t> classes;
  Index class_count;

  Sample(const Table<float>& all, std::vector<Index> chosen, std::span<const Index> attributes)
      : rows(std::move(chosen)),
        values(std::ssize(rows), std::ssize(attributes)),
        classes(rows.size()),
        class_count(all.class_count) {
    for (Index i = 0; i < values.rows; ++i) {
      for (Index a = 0; a < values.columns; ++a) values(i, a) = all.values(rows[i], attributes[a]);
      classes[i] = all.classes[rows[i]];
    }
  }

  Table<float> table() const { return {values, classes, class_count}; }
};

Regions train_network(const Table<float>& all, std::span<const Index> attributes,
                      const TrainOptions& options, Random& random, Team& team) {
  // A row with none of the attributes would be everyone's neighbour.
  std::vector<Index> rows;
  for (Index row = 0; row < all.values.rows; ++row) {
    const auto observed = [&](Index a) { return !std::isnan(all.values(row, a)); };
    if (std::ranges::any_of(attributes, observed)) rows.push_back(row);
  }
  if (options.deduplicate) {
    const Sample observed(all, rows, attributes);
    rows = consistent_rows(observed.table());
    for (Index& row : rows) row = observed.rows[row];
  }
  if (options.balance) rows = balanced_rows(std::move(rows), all, random);

  const Sample sample(all, std::move(rows), attributes);
  auto regions =
      adjust_regions(grow_regions(sample.table(), options.grow, random, team), options.adjust);
  std::vector<std::int32_t> region_of_row(all.values.rows, -1);
  for (Index i = 0; i < sample.values.rows; ++i) {
    region_of_row[sample.rows[i]] = regions.region_of_row[i];
  }
  regions.region_of_row = std::move(region_of_row);
  return regions;
}

}  // namespace

std::vector<Regions> train_networks(const Table<float>& table,
                                    std::span<const std::vector<Index>> subsets,
                                    const TrainOptions& options, Team& team) {
  std::vector<Regions> networks(subsets.size());
  team.for_each(std::ssize(subsets), [&](Index network, int) {
    Random random(options.seed, network);
    networks[network] = train_network(table, subsets[network], options, random, team);
  });
  return networks;
}

}  // namespace somics::neighborly
