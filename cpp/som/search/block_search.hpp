// Finds the winners of one block of rows, through bounds that get tighter and dearer:
//
//   1. The hinted nodes are scored. That limits what each row's winner can score.
//   2. Groups of nodes that are too far from every row are ruled out, by their centres.
//   3. The other nodes are scored by their sketches, and ruled out if above every row's limit.
//   4. What is left is scored in full, in float32.
//   5. Nodes within rounding of a row's best score get a float64 distance, which decides.
//
// Where steps 1 to 3 do not pay, all nodes are scored: in int16, unless that leaves many near ties.
//
// A missing value is filled in from the row's hinted node. The squared distance over the observed
// features is that of the filled row less that over the filled features, so each score gets an
// exact discount, and all the bounds hold as they are.
#pragma once

#include <array>
#include <mutex>
#include <utility>

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "som/search/narrow_nodes.hpp"
#include "som/search/search.hpp"

namespace somics::som {

// Rests a short cut that has failed to pay. Each failure in a row doubles the rest, up to 63 turns.
class Backoff {
 public:
  bool take_turn() { return std::exchange(resting_, std::max(resting_ - 1, 0)) == 0; }

  void record(bool paid) {
    failures_ = paid ? 0 : std::min(failures_ + 1, 7);
    resting_ = paid ? 0 : (1 << (failures_ - 1)) - 1;
  }

 private:
  int failures_ = 0, resting_ = 0;
};

// What all threads of a search share.
class SearchContext {
 public:
  SearchContext(const Rows& rows, MatrixView<const double> weights, bool prune, Team& team)
      : rows(rows), table(weights, prune, team) {}

  // Only some blocks need these two, so they are made on first use.
  simd::Tiles full_tiles() {
    std::call_once(tiled_, [&] { full_tiles_ = table.tiles(); });
    return {full_tiles_.data(), table.members.data(), rows.features};
  }

  const NarrowNodes& narrow_nodes() {
    std::call_once(narrowed_, [&] { narrow_nodes_ = NarrowNodes(table); });
    return narrow_nodes_;
  }

  const Rows rows;
  const NodeTable table;
  const NodeIndex* hints = nullptr;     // per row; with none, no node is pruned
  const NodeIndex* excluded = nullptr;  // per row, a node that may not win

 private:
  std::once_flag tiled_, narrowed_;
  NarrowNodes narrow_nodes_;
  AlignedVector<float> full_tiles_;
};

// One thread's scratch. Each call takes a block from the front of `rows`, and prefetches the next.
class BlockSearch {
 public:
  explicit BlockSearch(SearchContext& context);

  static Index block_rows() { return simd::kernels<simd::ScreenKernels>().block_rows; }

  // Sets hints[row] to a near node, cheaply: the best of `landmarks` by the coarse score.
  void guess(std::span<const RowIndex> rows, std::span<const NodeIndex> landmarks,
             std::span<NodeIndex> hints);

  // The result lives until the next call.
  Found search(std::span<const RowIndex> rows);

 private:
  template <class T>
  using PerLane = std::array<T, simd::most_block_rows>;

  void load(std::span<const RowIndex> rows);
  void prefetch(int quarter) const;
  void fill_gaps();
  void discount_gaps(simd::NodeList tiles);
  void sketch_rows();
  simd::Scoring scoring(const ScreenNodes& nodes) const;
  simd::NodeList likeliest(simd::NodeList& candidates, const PerLane<float>& limit);
  simd::NodeList within(const AlignedVector<float>& scores, simd::NodeList nodes,
                        const PerLane<float>& limit);
  simd::NodeList score_fully(simd::NodeList nodes);
  simd::NodeList distinct_hints();
  PerLane<float> limits(float error) const;
  simd::NodeList reachable_nodes();
  simd::NodeList score_pruned();
  simd::NodeList score_all();
  bool decide_narrowly();
  bool decide(simd::NodeList scored, float error, Index most_pairs);

  SearchContext& context_;
  const NodeTable& table_;
  const simd::ScreenKernels screen_ = simd::kernels<simd::ScreenKernels>();
  const Index lanes_ = screen_.block_rows;

  const bool narrow_pays_ = NarrowNodes::pay(context_.rows.count, table_);

  // The block.
  BatchReader reader_;
  simd::Batch batch_{};
  AlignedVector<float> block_, sketches_;
  AlignedVector<std::int32_t> narrow_block_;
  std::span<const RowIndex> next_rows_;
  PerLane<RowIndex> rows_{};
  PerLane<NodeIndex> hints_{}, excluded_{}, winners_{};
  PerLane<float> norms_{}, best_{};
  PerLane<double> squared_distances_{};

  // Its missing values.
  PerLane<std::int32_t> gap_counts_{};
  std::vector<std::int32_t> gap_features_;
  AlignedVector<float> discounts_;
  bool discounted_ = false;

  // Scratch for lists of nodes, and for their full and their coarse scores.
  AlignedVector<float> scores_, bounds_;
  std::vector<NodeIndex> groups_, candidates_, finalists_, pair_rows_, pair_nodes_;
  std::vector<std::uint32_t> lane_masks_;
  std::vector<double> pair_distances_;

  Backoff pruning_, narrowing_;
};

}  // namespace somics::som
