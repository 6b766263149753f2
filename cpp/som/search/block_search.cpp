#include "som/search/block_search.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "som/search/exact_search.hpp"

namespace somics::som {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

}  // namespace

BlockSearch::BlockSearch(SearchContext& context)
    : context_(context),
      table_(context.table),
      reader_(lanes_, context.rows.features),
      block_(lanes_ * round_up(context.rows.features, simd::row_padding)),
      sketches_(lanes_ * table_.sketch.features),
      scored_(table_.nodes + 1),
      is_scored_(table_.nodes),
      scores_(lanes_ * table_.nodes),
      bounds_(table_.coarse_tiles.empty() ? 0 : lanes_ * table_.nodes),
      centre_(table_.coarse().features),
      candidates_(table_.nodes),
      finalists_(table_.nodes),
      lane_masks_(table_.nodes) {}

void BlockSearch::load(std::span<const RowIndex> block) {
  for (Index lane = 0; lane < lanes_; ++lane) {
    // A short block repeats its last row.
    const RowIndex row = rows_[lane] = block[std::min(lane, std::ssize(block) - 1)];
    hints_[lane] = context_.hints ? std::max(context_.hints[row], 0) : 0;
    if (context_.excluded) excluded_[lane] = context_.excluded[row];
  }
  batch_ = reader_.read(context_.rows, {0, lanes_, 0, context_.rows.features, rows_.data()});
  screen_.pack(batch_, table_.centre.data(), table_.scale, block_.data());
  gap_features_.clear();
  gap_starts_.fill(0);
  if (reader_.missing()) fill_gaps();
  screen_.squared_norms(block_.data(), batch_.features, norms_.data());
}

void BlockSearch::fill_gaps() {
  const Index features = batch_.features;
  gap_features_.resize(lanes_ * features + 1);
  Index found = 0;
  for (Index lane = 0; lane < lanes_; ++lane) {
    const double* row = batch_.values + lane * batch_.stride;
    for (Index j = 0; j < features; ++j) {
      gap_features_[found] = j;
      found += std::isnan(row[j]);
    }
    gap_starts_[lane + 1] = found;
    const float* negated = &table_.full.negated[hints_[lane] * features];
    for (Index k = gap_starts_[lane]; k < found; ++k) {
      const Index j = gap_features_[k];
      block_[j * lanes_ + lane] = context_.hints ? -negated[j] : 0;
    }
  }
}

void BlockSearch::discount_gaps() {
  const Index padded = round_up(table_.nodes, simd::tile_nodes);
  discounts_.resize(padded * lanes_);
  largest_discounts_.resize(padded);
  screen_.discount_gaps(block_.data(), {gap_starts_.data(), gap_features_.data()},
                        context_.full_tiles(), discounts_.data(), largest_discounts_.data());
}

void BlockSearch::sketch_rows() {
  const Index axes = table_.sketch.features - 1;
  screen_.score({block_.data(), table_.axes.data(), table_.zeros.data(), batch_.features},
                {table_.all.data(), axes}, sketches_.data());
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
          reader_.missing() && !discounts_.empty() ? discounts_.data() : nullptr,
          context_.excluded ? excluded_.data() : nullptr};
}

// Scores the candidates coarsely into bounds_, and lists each row's best.
simd::NodeList BlockSearch::likeliest(simd::NodeList candidates) {
  screen_.score(scoring(table_.coarse()), candidates, bounds_.data());
  PerLane<float> least;
  least.fill(infinity);
  screen_.lowest(bounds_.data(), candidates, table_.slack.data(), least.data(), hints_.data());
  return {hints_.data(), lanes_};
}

void BlockSearch::guess(std::span<const RowIndex> block, std::span<const NodeIndex> landmarks,
                        NodeIndex* hints) {
  load(block);
  discounts_.clear();  // a guess can do without
  if (table_.sketched()) sketch_rows();
  std::copy_n(likeliest({landmarks.data(), std::ssize(landmarks)}).nodes, block.size(), hints);
}

void BlockSearch::score_fully(simd::NodeList nodes) {
  const Index first = scored_count_;
  Index count = first;
  for (const NodeIndex node : std::span(nodes.nodes, nodes.count)) {
    scored_[count] = node;
    count += !std::exchange(is_scored_[node], true);
  }
  scored_count_ = count;
  const simd::NodeList fresh{scored_.data() + first, count - first};
  float* scores = scores_.data() + first * lanes_;
  screen_.score(scoring(table_.full), fresh, scores);
  screen_.lowest(scores, fresh, table_.slack.data(), best_.data(), best_nodes_.data());
}

// The most that each row's winner can score, in scores that have this margin.
BlockSearch::PerLane<float> BlockSearch::limits(float error) const {
  PerLane<float> limit;
  for (Index lane = 0; lane < simd::most_block_rows; ++lane) {
    const bool empty = gap_starts_[lane + 1] - gap_starts_[lane] == batch_.features;
    limit[lane] = empty ? -infinity : best_[lane] + error * norms_[lane] + table_.underflow;
  }
  return limit;
}

Index BlockSearch::reachable_nodes() {
  const ScreenNodes& coarse = table_.coarse();
  PerLane<float> reach = limits(coarse.error);
  for (Index lane = 0; lane < simd::most_block_rows; ++lane) {
    // |x - w|^2 = |x|^2 + 2 s(w). The second term covers the error in the row's own sketch.
    reach[lane] = std::sqrt(std::max(norms_[lane] + 2 * reach[lane], 0.0f)) +
                  std::sqrt(3 * coarse.error * norms_[lane] + table_.underflow);
  }
  return screen_.reachable(scoring(coarse).block, reach.data(),
                           {table_.coarse_tiles.data(), table_.nodes, coarse.features},
                           reader_.missing() ? largest_discounts_.data() : nullptr, centre_.data(),
                           candidates_.data());
}

void BlockSearch::score_unless_pruned() {
  score_fully({hints_.data(), lanes_});
  if (table_.sketched()) sketch_rows();
  const simd::NodeList reachable{candidates_.data(), reachable_nodes()};
  if (!table_.sketched()) return score_fully(reachable);

  score_fully(likeliest(reachable));
  const Index kept = screen_.within(bounds_.data(), reachable, limits(table_.sketch.error).data(),
                                    finalists_.data(), lane_masks_.data());
  score_fully({finalists_.data(), kept});

  // Work in multiply-adds per row. Each failure in a row doubles the rest, up to 63 blocks.
  const Index work = (reachable.count + batch_.features) * (table_.sketch.features + 4) +
                     scored_count_ * batch_.features;
  failures_ = work < table_.nodes * batch_.features ? 0 : std::min(failures_ + 1, 7);
  resting_ = (1 << failures_) / 2 - (failures_ > 0);
}

void BlockSearch::decide(Index count, NodeIndex* winners, double* squared_distances) {
  const Index finalists =
      screen_.within(scores_.data(), {scored_.data(), scored_count_},
                     limits(table_.full.error).data(), finalists_.data(), lane_masks_.data());
  Index pairs = 0;
  for (Index k = 0; k < finalists; ++k) {
    if (std::ssize(pair_rows_) < pairs + lanes_) {
      pair_rows_.resize(2 * (pairs + lanes_));
      pair_nodes_.resize(pair_rows_.size());
      pair_distances_.resize(pair_rows_.size());
    }
    for (std::uint32_t mask = lane_masks_[k]; mask != 0; mask &= mask - 1, ++pairs) {
      pair_rows_[pairs] = std::countr_zero(mask);
      pair_nodes_[pairs] = finalists_[k];
    }
  }
  simd::kernels<simd::RowKernels>().squared_distances(batch_, table_.exact.data(),
                                                      pair_rows_.data(), pair_nodes_.data(), pairs,
                                                      pair_distances_.data());
  PerLane<Nearest> nearest{};
  for (Index k = 0; k < pairs; ++k)
    nearest[pair_rows_[k]].offer(pair_nodes_[k], pair_distances_[k]);
  for (Index lane = 0; lane < count; ++lane) {
    const Index gaps = gap_starts_[lane + 1] - gap_starts_[lane];
    nearest[lane].report(batch_.features, gaps, winners[lane], squared_distances[lane]);
  }
}

void BlockSearch::search(std::span<const RowIndex> block, NodeIndex* winners,
                         double* squared_distances) {
  load(block);
  if (reader_.missing()) discount_gaps();
  best_.fill(infinity);
  if (context_.hints && resting_ == 0) {
    score_unless_pruned();
  } else {
    resting_ -= resting_ > 0;
    score_fully({table_.all.data(), table_.nodes});
  }
  decide(std::ssize(block), winners, squared_distances);
  for (; scored_count_ > 0; --scored_count_) is_scored_[scored_[scored_count_ - 1]] = false;
}

}  // namespace somics::som
