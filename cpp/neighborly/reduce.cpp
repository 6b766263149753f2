#include "neighborly/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "neighborly/prepare.hpp"

namespace somics::neighborly {
namespace {

constexpr int bins = 3;

// Attributes x rows. Equal values share the bin of their middle rank, so that the two values of a
// bit always part. Missing values are scattered: matching ignores them, so they must not make an
// attribute look informative.
Matrix<std::uint8_t> bin_attributes(MatrixView<const double> values, Team& team) {
  Matrix<std::uint8_t> binned(values.columns, values.rows);
  team.for_each(values.columns, [&](Index attribute, int) {
    std::vector<std::pair<double, Index>> sorted;
    sorted.reserve(values.rows);
    for (Index row = 0; row < values.rows; ++row) {
      if (std::isnan(values(row, attribute))) {
        binned(attribute, row) = mix_bits(attribute * values.rows + row) % bins;
      } else {
        sorted.emplace_back(values(row, attribute), row);
      }
    }
    std::ranges::sort(sorted, {}, &std::pair<double, Index>::first);
    const Index count = std::ssize(sorted);
    for (Index begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && sorted[end].first == sorted[begin].first) ++end;
      const auto bin = (begin + end) * bins / (2 * count);
      for (Index i = begin; i < end; ++i) binned(attribute, sorted[i].second) = bin;
    }
  });
  return binned;
}

// (k + 1) log(k + 1) - k log k, in fixed point: sums are then exact, and equal entropies tie.
std::vector<std::int64_t> entropy_steps(Index count) {
  const auto term = [](double k) { return k > 0 ? std::llround(k * std::log2(k) * 0x1p20) : 0; };
  std::vector<std::int64_t> steps(count);
  for (Index k = 0; k < count; ++k) steps[k] = term(k + 1) - term(k);
  return steps;
}

// The groups of rows that the attributes chosen so far cannot tell apart. A group of one class adds
// nothing to the entropy, and is dropped.
class Partition {
 public:
  Partition(std::vector<Index> rows, const Labelled<double>& objects,
            std::span<const std::int64_t> steps)
      : groups_{std::move(rows)},
        classes_(objects.classes),
        steps_(steps),
        counts_(objects.class_count * bins) {}

  // The conditional entropy after a split by `binned`, times the number of rows.
  std::int64_t entropy_with(std::span<const std::uint8_t> binned) {
    std::int64_t entropy = 0;
    for (const auto& group : groups_) {
      std::array<std::int32_t, bins> totals{};
      for (const Index row : group) {
        entropy += steps_[totals[binned[row]]++];
        entropy -= steps_[counts_[classes_[row] * bins + binned[row]]++];
      }
      for (const Index row : group) counts_[classes_[row] * bins + binned[row]] = 0;
    }
    return entropy;
  }

  void split(std::span<const std::uint8_t> binned) {
    std::vector<std::vector<Index>> mixed;
    std::array<std::vector<Index>, bins> parts;
    for (const auto& group : groups_) {
      for (const Index row : group) parts[binned[row]].push_back(row);
      for (auto& part : parts) {
        const auto differs = [&](Index row) { return classes_[row] != classes_[part[0]]; };
        if (std::ranges::any_of(part, differs)) mixed.push_back(part);
        part.clear();
      }
    }
    groups_ = std::move(mixed);
  }

 private:
  std::vector<std::vector<Index>> groups_;
  std::span<const std::int32_t> classes_;
  std::span<const std::int64_t> steps_;
  std::vector<std::int32_t> counts_;
};

}  // namespace

std::vector<std::vector<Index>> reduce_attributes(const Labelled<double>& objects,
                                                  const ReduceOptions& options, Team& team) {
  const auto binned = bin_attributes(objects.values, team);
  const auto steps = entropy_steps(options.rows);
  std::vector<std::vector<Index>> subsets(options.subsets);
  team.for_each(options.subsets, [&](Index subset, int) {
    Random random(options.seed, subset);
    const auto rows = draw_subset(binned.columns, options.rows, random);
    auto candidates = draw_subset(binned.rows, options.candidates, random);
    // The first of equals wins. On a wide table that must not always be the same one.
    if (options.subsets > 1) random.shuffle(std::span(candidates));

    auto& chosen = subsets[subset];
    const auto has_room = [&] {
      return std::ssize(chosen) < options.max_attributes && !candidates.empty();
    };
    while (std::ssize(chosen) < options.min_attributes && has_room()) {
      Partition partition(rows, objects, steps);
      for (auto lowest = std::numeric_limits<std::int64_t>::max(); lowest > 0 && has_room();) {
        Index best = -1;
        for (Index i = 0; i < std::ssize(candidates); ++i) {
          if (i % 64 == 63) team.checkpoint();
          const auto entropy = partition.entropy_with(binned.row(candidates[i]));
          if (entropy < lowest) lowest = entropy, best = candidates[i];
        }
        if (best < 0) break;
        chosen.push_back(best);
        partition.split(binned.row(best));
        std::erase(candidates, best);
      }
    }
  });
  return subsets;
}

}  // namespace somics::neighborly
