#include "neighborly/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "neighborly/prepare.hpp"

namespace somics::neighborly {
namespace {

constexpr int bins = 3;
using Bins = Matrix<std::uint8_t>;

// The least values of an attribute's second and third bin. Equal values share the bin of their
// middle rank, so that the two values of a bit always part.
std::array<double, bins - 1> bin_edges(MatrixView<const double> values, Index attribute) {
  std::vector<double> observed;
  observed.reserve(values.rows);
  for (Index row = 0; row < values.rows; ++row) {
    if (!std::isnan(values(row, attribute))) observed.push_back(values(row, attribute));
  }
  const Index count = std::ssize(observed);
  std::array<double, bins - 1> edges{};
  for (int bin = 1; bin < bins && count > 0; ++bin) {
    const auto edge = observed.begin() + bin * count / bins;
    std::ranges::nth_element(observed, edge);
    Index twice_rank = 0;
    for (const double value : observed) twice_rank += (value < *edge) + (value <= *edge);
    edges[bin - 1] = twice_rank * bins >= 2 * bin * count ? *edge : std::nextafter(*edge, INFINITY);
  }
  return edges;
}

// Rows x attributes. Missing values are scattered: matching ignores them, so they must not make an
// attribute look informative.
Bins bin_attributes(MatrixView<const double> values, Team& team) {
  std::vector<std::array<double, bins - 1>> edges(values.columns);
  team.for_each(values.columns, [&](Index a, int) { edges[a] = bin_edges(values, a); });
  Bins binned(values.rows, values.columns);
  team.for_ranges(values.rows, 64, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      for (Index a = 0; a < values.columns; ++a) {
        const double value = values(row, a);
        binned(row, a) = std::isnan(value) ? mix_bits(a * values.rows + row) % bins
                                           : (value >= edges[a][0]) + (value >= edges[a][1]);
      }
    }
  });
  return binned;
}

// k log k for k up to `count`, in fixed point: sums are then exact, and equal entropies tie.
std::vector<std::int64_t> entropy_terms(Index count) {
  std::vector<std::int64_t> terms(count + 1);
  for (Index k = 1; k <= count; ++k) terms[k] = std::llround(k * std::log2(k) * 0x1p20);
  return terms;
}

// How many of some rows are in each bin, for all candidates at once.
class Tally {
 public:
  explicit Tally(Index candidates) : middle_(candidates), high_(candidates) {}

  void add(std::span<const std::uint8_t> row) {
    ++rows_;
    for (std::size_t i = 0; i < row.size(); ++i) middle_[i] += row[i] & 1, high_[i] += row[i] >> 1;
  }

  void add(const Tally& other) {
    rows_ += other.rows_;
    for (std::size_t i = 0; i < high_.size(); ++i) {
      middle_[i] += other.middle_[i], high_[i] += other.high_[i];
    }
  }

  // Adds `sign` times the bins' terms to each candidate's entropy, and starts afresh.
  void drain(int sign, std::span<const std::int64_t> terms, std::span<std::int64_t> entropies) {
    const Index rows = std::exchange(rows_, 0);
    for (std::size_t i = 0; rows > 1 && i < high_.size(); ++i) {
      const Index middle = middle_[i], high = high_[i];
      entropies[i] += sign * (terms[rows - middle - high] + terms[middle] + terms[high]);
    }
    std::ranges::fill(middle_, 0);
    std::ranges::fill(high_, 0);
  }

 private:
  Index rows_ = 0;
  std::vector<std::int32_t> middle_, high_;
};

// Some rows, in order of class, and some candidate attributes.
struct Sample {
  Bins binned;  // rows x candidates
  std::vector<std::int32_t> classes;

  Sample(const Bins& all, std::span<const std::int32_t> all_classes, std::vector<Index> rows,
         std::span<const Index> candidates)
      : binned(std::ssize(rows), std::ssize(candidates)) {
    std::ranges::stable_sort(rows, {}, [&](Index row) { return all_classes[row]; });
    for (const Index row : rows) {
      std::ranges::transform(candidates, binned.row(classes.size()).begin(),
                             [from = all.row(row)](Index a) { return from[a]; });
      classes.push_back(all_classes[row]);
    }
  }
};

// The groups of rows that the attributes chosen so far cannot tell apart. A group of one class adds
// nothing to the entropy, and is dropped.
class Partition {
 public:
  explicit Partition(const Sample& sample)
      : sample_(sample), groups_(1, std::vector<Index>(sample.binned.rows)) {
    std::iota(groups_[0].begin(), groups_[0].end(), 0);
  }

  // The conditional entropy after a split by each candidate, times the number of rows.
  std::vector<std::int64_t> entropies(std::span<const std::int64_t> terms) const {
    std::vector<std::int64_t> entropies(sample_.binned.columns);
    Tally of_class(sample_.binned.columns), of_group = of_class;
    for (const auto& group : groups_) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        of_class.add(sample_.binned.row(group[i]));
        if (i + 1 < group.size() && same_class(group[i], group[i + 1])) continue;
        of_group.add(of_class);
        of_class.drain(-1, terms, entropies);
      }
      of_group.drain(1, terms, entropies);
    }
    return entropies;
  }

  void split(Index candidate) {
    std::vector<std::vector<Index>> mixed;
    std::array<std::vector<Index>, bins> parts;
    for (const auto& group : groups_) {
      for (const Index row : group) parts[sample_.binned(row, candidate)].push_back(row);
      for (auto& part : parts) {
        if (!part.empty() && !same_class(part.front(), part.back())) mixed.push_back(part);
        part.clear();
      }
    }
    groups_ = std::move(mixed);
  }

 private:
  bool same_class(Index a, Index b) const { return sample_.classes[a] == sample_.classes[b]; }

  const Sample& sample_;
  std::vector<std::vector<Index>> groups_;
};

}  // namespace

std::vector<std::vector<Index>> reduce_attributes(const Table<double>& table,
                                                  const ReduceOptions& options, Team& team) {
  const Bins binned = bin_attributes(table.values, team);
  const auto terms = entropy_terms(options.rows);
  std::vector<std::vector<Index>> subsets(options.subsets);
  team.for_each(options.subsets, [&](Index subset, int) {
    Random random(options.seed, subset);
    const auto rows = draw_subset(binned.rows, options.rows, random);
    auto candidates = draw_subset(binned.columns, options.candidates, random);
    // The first of equals wins. On a wide table that must not always be the same one.
    if (options.subsets > 1) random.shuffle(std::span(candidates));
    const Sample sample(binned, table.classes, rows, candidates);

    auto& chosen = subsets[subset];
    std::vector<bool> taken(candidates.size());
    const Index most = std::min(options.max_attributes, std::ssize(candidates));
    while (std::ssize(chosen) < std::min(options.min_attributes, most)) {
      Partition partition(sample);
      auto lowest = std::numeric_limits<std::int64_t>::max();
      while (lowest > 0 && std::ssize(chosen) < most) {
        team.checkpoint();
        const auto entropies = partition.entropies(terms);
        Index best = -1;
        for (Index i = 0; i < std::ssize(candidates); ++i) {
          if (entropies[i] < lowest && !taken[i]) lowest = entropies[i], best = i;
        }
        if (best < 0) break;
        chosen.push_back(candidates[best]);
        taken[best] = true;
        partition.split(best);
      }
    }
  });
  return subsets;
}

}  // namespace somics::neighborly
