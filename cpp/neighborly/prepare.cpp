#include "neighborly/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace somics::neighborly {

std::vector<Index> draw_subset(Index count, Index size, Random& random) {
  std::vector<Index> subset;
  for (Index item = 0; item < count; ++item) {
    if (random.below(count - item) < size - std::ssize(subset)) subset.push_back(item);
  }
  return subset;
}

std::vector<Index> first_equal_rows(MatrixView<const float> values) {
  const auto less = [](float a, float b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
  const auto row_less = [&](Index a, Index b) {
    return std::ranges::lexicographical_compare(values.row(a), values.row(b), less);
  };
  std::set<Index, decltype(row_less)> distinct(row_less);
  std::vector<Index> firsts(values.rows);
  for (Index row = 0; row < values.rows; ++row) firsts[row] = *distinct.insert(row).first;
  return firsts;
}

std::vector<Index> consistent_rows(const Table<float>& table) {
  const auto firsts = first_equal_rows(table.values);
  const Index count = table.values.rows;
  std::vector<bool> contradicted(count), represented(table.class_count);
  for (Index row = 0; row < count; ++row) {
    if (table.classes[row] != table.classes[firsts[row]]) contradicted[firsts[row]] = true;
  }
  for (Index row = 0; row < count; ++row) {
    if (!contradicted[firsts[row]]) represented[table.classes[row]] = true;
  }

  std::vector<Index> rows;
  std::set<std::pair<Index, std::int32_t>> seen;
  for (Index row = 0; row < count; ++row) {
    if (contradicted[firsts[row]] && represented[table.classes[row]]) continue;
    if (seen.emplace(firsts[row], table.classes[row]).second) rows.push_back(row);
  }
  return rows;
}

std::vector<Index> balanced_rows(std::vector<Index> rows, const Table<float>& table,
                                 Random& random) {
  constexpr Index always_kept = 20;  // fewer would not outline a class
  std::vector<Index> sizes(table.class_count);
  for (const Index row : rows) ++sizes[table.classes[row]];
  std::ranges::sort(sizes);
  const Index limit = std::max(sizes[(table.class_count - 1) / 2], always_kept);

  random.shuffle(std::span(rows));
  std::vector<Index> taken(table.class_count);
  std::erase_if(rows, [&](Index row) { return ++taken[table.classes[row]] > limit; });
  return rows;
}

}  // namespace somics::neighborly
