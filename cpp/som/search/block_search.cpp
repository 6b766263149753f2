#include "som/search/block_search.hpp"

#include <bit>
#include <limits>
#include <numeric>

#include "som/search/exact_search.hpp"

namespace somics::som {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float largest_screened = 1e15f;  // so that no sum of squares overflows

constexpr auto lane_numbers = [] {
  std::array<RowIndex, simd::most_block_rows> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

}  // namespace

BlockSearch::BlockSearch(SearchContext& context)
    : context_(context),
      table_(context.table),
      reader_(lanes_, context.rows.features),
      block_(lanes_ * round_up(context.rows.features, simd::row_padding)),
      sketches_(lanes_ * table_.sketch.features),
      scores_(lanes_ * table_.nodes),
      groups_(table_.groups),
      candidates_(table_.groups * simd::tile_nodes),
      finalists_(std::max(table_.nodes, lanes_)),
      lane_masks_(table_.nodes) {}

void BlockSearch::load(std::span<const RowIndex> rows) {
  const Index count = std::min(lanes_, std::ssize(rows));
  next_rows_ = rows.subspan(count, std::min(lanes_, std::ssize(rows) - count));
  // A short block repeats its last row.
  std::fill(std::copy_n(rows.begin(), count, rows_.begin()), rows_.end(), rows[count - 1]);
  for (Index lane = 0; context_.hints && lane < lanes_; ++lane) {
    hints_[lane] = std::max(context_.hints[rows_[lane]], 0);
  }
  for (Index lane = 0; context_.excluded && lane < lanes_; ++lane) {
    excluded_[lane] = context_.excluded[rows_[lane]];
  }
  // Rows without hints come in their own order, which the reader prefetches by itself.
  const bool consecutive = !context_.hints && count == lanes_;
  if (consecutive) next_rows_ = {};
  batch_ =
      reader_.read(context_.rows, {consecutive ? rows[0] : 0, lanes_, 0, context_.rows.features,
                                   consecutive ? nullptr : rows_.data()});
  prefetch(0);
  screen_.pack(batch_, table_.center.data(), table_.scale, largest_screened, block_.data());
  gap_counts_.fill(0);
  discounted_ = false;
  if (reader_.missing()) fill_gaps();
  prefetch(1);
  screen_.squared_norms(block_.data(), batch_.features, norms_.data());
  batch_.rows = count;
}

// A CPU follows few cache misses at a time, so these are spread between the stages.
void BlockSearch::prefetch(int quarter) const {
  const Index count = next_rows_.size();
  for (Index k = count * quarter / 4; k < count * (quarter + 1) / 4; ++k) {
    prefetch_row(context_.rows, next_rows_[k]);
  }
}

void BlockSearch::fill_gaps() {
  const Index features = batch_.features;
  gap_features_.resize(lanes_ * features);
  screen_.find_gaps(block_.data(), features, gap_counts_.data(), gap_features_.data());
  for (Index lane = 0; lane < lanes_; ++lane) {
    const float* negated = &table_.full.negated[hints_[lane] * features];
    for (const Index j : std::span(&gap_features_[lane * features], gap_counts_[lane])) {
      block_[j * lanes_ + lane] = context_.hints ? -negated[j] : 0;
    }
  }
}

// Until this is called, scores are too high for rows with gaps: fit for upper bounds and guesses.
void BlockSearch::discount_gaps(simd::NodeList tiles) {
  if (!reader_.missing()) return;
  discounts_.resize(lanes_ * table_.all.size());
  screen_.discount_gaps(block_.data(), {gap_counts_.data(), gap_features_.data()},
                        context_.full_tiles(), tiles, discounts_.data());
  discounted_ = true;
}

void BlockSearch::sketch_rows() {
  const Index axes = table_.sketch.features - 1;
  const float* zeros = table_.zeros.data();
  PerLane<float> unused{};
  screen_.score({block_.data(), table_.axes.data(), zeros, batch_.features},
                {table_.all.data(), axes}, zeros, sketches_.data(), unused.data());
  float* remainders = &sketches_[axes * lanes_];
  screen_.squared_norms(sketches_.data(), axes, remainders);
  for (Index lane = 0; lane < lanes_; ++lane) {
    // The subtraction cancels, so the margin goes in to keep this an upper bound.
    const float left = std::max(norms_[lane] - remainders[lane], 0.0f);
    remainders[lane] = std::sqrt(left + table_.sketch.error * norms_[lane] + table_.underflow);
  }
}

simd::Scoring BlockSearch::scoring(const ScreenNodes& nodes) const {
  return {&nodes == &table_.sketch ? sketches_.data() : block_.data(),
          nodes.negated.data(),
          nodes.bias.data(),
          nodes.features,
          discounted_ ? discounts_.data() : nullptr,
          context_.excluded ? excluded_.data() : nullptr};
}

// Scores the candidates coarsely, and narrows them to those under the limit, whose scores stay in
// bounds_. Returns those that are some row's best.
simd::NodeList BlockSearch::likeliest(simd::NodeList& candidates, const PerLane<float>& limit) {
  PerLane<float> least = limit;
  bounds_.resize(lanes_ * table_.nodes);
  candidates = {candidates_.data(),
                screen_.score_within(scoring(table_.coarse()), candidates, limit.data(),
                                     candidates_.data(), bounds_.data(), least.data())};
  return within(bounds_, candidates, least);
}

simd::NodeList BlockSearch::within(const AlignedVector<float>& scores, simd::NodeList nodes,
                                   const PerLane<float>& limit) {
  return {finalists_.data(), screen_.within(scores.data(), nodes, limit.data(), finalists_.data(),
                                            lane_masks_.data())};
}

void BlockSearch::guess(std::span<const RowIndex> rows, std::span<const NodeIndex> landmarks,
                        std::span<NodeIndex> hints) {
  load(rows);
  prefetch(2);
  if (table_.sketched()) sketch_rows();
  prefetch(3);
  simd::NodeList candidates{landmarks.data(), std::ssize(landmarks)};
  best_.fill(infinity);
  const auto likely = likeliest(candidates, best_);
  for (Index k = 0; k < likely.count; ++k) {
    for (std::uint32_t mask = lane_masks_[k]; mask != 0; mask &= mask - 1) {
      hints[rows_[std::countr_zero(mask)]] = likely.nodes[k];
    }
  }
}

simd::NodeList BlockSearch::score_fully(simd::NodeList nodes) {
  screen_.score(scoring(table_.full), nodes, table_.slack.data(), scores_.data(), best_.data());
  return nodes;
}

// The rows come sorted by their hints.
simd::NodeList BlockSearch::distinct_hints() {
  const auto end = std::unique_copy(hints_.begin(), hints_.begin() + lanes_, finalists_.begin());
  return {finalists_.data(), end - finalists_.begin()};
}

// The most that each row's winner can score, in scores that have this margin.
BlockSearch::PerLane<float> BlockSearch::limits(float error) const {
  const std::int32_t features = batch_.features;
  PerLane<float> limit;
  for (Index lane = 0; lane < simd::most_block_rows; ++lane) {
    const float margin = error * norms_[lane] + table_.underflow;
    limit[lane] = best_[lane] + margin + (gap_counts_[lane] == features ? -infinity : 0);
  }
  return limit;
}

simd::NodeList BlockSearch::reachable_nodes() {
  const ScreenNodes& coarse = table_.coarse();
  PerLane<float> reach = limits(table_.full.error), floor, unused{};
  for (Index lane = 0; lane < simd::most_block_rows; ++lane) {
    // |x - w|^2 = |x|^2 + 2 s(w): at most reach^2 for the winner, and at least floor + 2 score.
    reach[lane] = std::sqrt(std::max(norms_[lane] + 2 * reach[lane], 0.0f));
    floor[lane] = (1 - 2 * coarse.error) * norms_[lane] - table_.underflow;
  }
  discount_gaps({&table_.all[table_.groups], table_.center_tiles});
  screen_.score(scoring(coarse), {&table_.all[table_.nodes], table_.groups}, table_.slack.data(),
                scores_.data(), unused.data());
  const Index groups = screen_.reachable(scores_.data(), table_.radii.data(), table_.groups,
                                         floor.data(), reach.data(), groups_.data());
  discount_gaps({groups_.data(), groups});

  Index count = 0;
  for (const Index group : std::span(groups_.data(), groups)) {
    const Index first = group * simd::tile_nodes;
    std::copy_n(&table_.members[first], simd::tile_nodes, &candidates_[count]);
    count += std::min(simd::tile_nodes, table_.nodes - first);
  }
  return {candidates_.data(), count};
}

simd::NodeList BlockSearch::score_pruned() {
  score_fully(distinct_hints());
  if (table_.sketched()) sketch_rows();
  prefetch(2);
  simd::NodeList nodes = reachable_nodes();
  prefetch(3);

  Index work = (table_.groups + 24) * table_.coarse().features;  // multiply-adds per row
  if (table_.sketched()) {
    work += (nodes.count + batch_.features) * table_.sketch.features;
    const auto likely = likeliest(nodes, limits(table_.sketch.error));
    if (nodes.count > 2 * likely.count) {
      work += score_fully(likely).count * batch_.features;
      const auto kept = within(bounds_, nodes, limits(table_.sketch.error));
      nodes.count = std::copy_n(kept.nodes, kept.count, candidates_.begin()) - candidates_.begin();
    }
  }
  work += nodes.count * batch_.features;

  pruning_.record(work * (narrow_pays_ && !reader_.missing() ? 1.5 : 1) <
                  table_.nodes * batch_.features);
  return score_fully(nodes);
}

simd::NodeList BlockSearch::score_all() {
  prefetch(2);
  discount_gaps({table_.all.data(), table_.groups});
  prefetch(3);
  return score_fully({table_.all.data(), table_.nodes});
}

bool BlockSearch::decide_narrowly() {
  if (!narrow_pays_ || reader_.missing() || context_.excluded || !narrowing_.take_turn())
    return false;
  const auto kernels = simd::kernels<simd::NarrowKernels>();
  const NarrowNodes& nodes = context_.narrow_nodes();
  PerLane<float> units;
  narrow_block_.resize(lanes_ * nodes.words);
  prefetch(2);
  kernels.narrow(block_.data(), nodes.words, norms_.data(), narrow_block_.data(), units.data());
  prefetch(3);
  best_.fill(infinity);
  kernels.score({{narrow_block_.data(), units.data()},
                 {nodes.negated.data(), nodes.units.data()},
                 nodes.bias.data(),
                 nodes.slack.data(),
                 table_.nodes,
                 nodes.words},
                scores_.data(), best_.data());
  // A float64 distance costs as much as about 32 float32 scores.
  const bool decided =
      decide({table_.all.data(), table_.nodes}, nodes.error, lanes_ + lanes_ * table_.nodes / 64);
  narrowing_.record(decided);
  return decided;
}

// Gives up if that would take over `most_pairs` float64 distances.
bool BlockSearch::decide(simd::NodeList scored, float error, Index most_pairs) {
  const auto measure = simd::kernels<simd::RowKernels>().squared_distances;
  const auto limit = limits(error);
  PerLane<Nearest> nearest;
  if (screen_.sole_nodes(scores_.data(), scored, limit.data(), winners_.data())) {
    measure(batch_, table_.exact.data(), lane_numbers.data(), winners_.data(), lanes_,
            squared_distances_.data());
    if (!reader_.missing()) return true;
    for (Index lane = 0; lane < lanes_; ++lane)
      nearest[lane] = {winners_[lane], squared_distances_[lane]};
  } else {
    const auto finalists = within(scores_, scored, limit);
    pair_rows_.clear();
    pair_nodes_.clear();
    for (Index k = 0; k < finalists.count; ++k) {
      for (std::uint32_t mask = lane_masks_[k]; mask != 0; mask &= mask - 1) {
        pair_rows_.push_back(std::countr_zero(mask));
        pair_nodes_.push_back(finalists.nodes[k]);
      }
      if (std::ssize(pair_rows_) > most_pairs) return false;
    }
    pair_distances_.resize(pair_rows_.size());
    measure(batch_, table_.exact.data(), pair_rows_.data(), pair_nodes_.data(), pair_rows_.size(),
            pair_distances_.data());
    for (Index k = 0; k < std::ssize(pair_rows_); ++k) {
      nearest[pair_rows_[k]].offer(pair_nodes_[k], pair_distances_[k]);
    }
  }
  for (Index lane = 0; lane < lanes_; ++lane) {
    nearest[lane].finish(context_.rows, gap_counts_[lane]);
    winners_[lane] = nearest[lane].node;
    squared_distances_[lane] = nearest[lane].square;
  }
  return true;
}

Found BlockSearch::search(std::span<const RowIndex> rows) {
  load(rows);
  const bool prune = context_.hints && pruning_.take_turn();
  if (prune || !decide_narrowly()) {
    best_.fill(infinity);
    decide(prune ? score_pruned() : score_all(), table_.full.error, lanes_ * table_.nodes);
  }
  return {batch_, rows_.data(), winners_.data(), squared_distances_.data()};
}

}  // namespace somics::som
