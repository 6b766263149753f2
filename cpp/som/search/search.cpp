#include "som/search/search.hpp"

#include <memory>
#include <numeric>

#include "som/search/block_search.hpp"
#include "som/search/exact_search.hpp"

namespace somics::som {
namespace {

// Rows [begin, end) in the order of their hints, so that the rows of a block share their
// candidates.
std::vector<RowIndex> rows_by_hint(const NodeIndex* hints, Index begin, Index end, Index nodes) {
  std::vector<RowIndex> order(end - begin);
  if (!hints) {
    std::iota(order.begin(), order.end(), begin);
    return order;
  }
  std::vector<RowIndex> next(nodes + 2);  // no_node has the first bucket
  for (Index row = begin; row < end; ++row) ++next[hints[row] + 2];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index row = begin; row < end; ++row) order[next[hints[row] + 1]++] = row;
  return order;
}

class Search {
 public:
  Search(SearchContext& context, Team& team)
      : context_(context), team_(team), searchers_(team.size()) {}

  std::vector<NodeIndex> guess_hints() {
    const Index nodes = context_.table.nodes;
    std::vector<NodeIndex> landmarks, hints(context_.rows.count);
    for (Index node = 0; node < nodes; node += nodes < 512 ? 3 : 7) landmarks.push_back(node);
    for_slabs([&](std::span<const RowIndex> order, int outer) {
      for_blocks(order, outer, [&](BlockSearch& searcher, auto block, Index) {
        searcher.guess(block, landmarks, &hints[block.front()]);
      });
    });
    return hints;
  }

  Matches find() {
    Matches matches(context_.rows.count);
    for_slabs([&](std::span<const RowIndex> order, int outer) {
      // Written in block order first: threads that scattered results would share cache lines.
      Matches sorted(std::ssize(order));
      for_blocks(order, outer, [&](BlockSearch& searcher, auto block, Index first) {
        searcher.search(block, &sorted.winners[first], &sorted.squared_distances[first]);
      });
      for (std::size_t k = 0; k < order.size(); ++k) {
        matches.winners[order[k]] = sorted.winners[k];
        matches.squared_distances[order[k]] = sorted.squared_distances[k];
      }
    });
    return matches;
  }

 private:
  // Rows are sorted within slabs, which are large enough to fill blocks with similar rows and may
  // stay in the cache. Threads take whole slabs if there are enough, and else share the one.
  template <class Visit>
  void for_slabs(Visit visit) {
    const Index count = context_.rows.count, nodes = context_.table.nodes;
    const Index slab = std::max<Index>(1 << 13, 128 * nodes);
    team_.for_ranges(count, count >= 4 * team_.size() * slab ? slab : count,
                     [&](Index begin, Index end, int worker) {
                       visit(rows_by_hint(context_.hints, begin, end, nodes), worker);
                     });
  }

  template <class Visit>
  void for_blocks(std::span<const RowIndex> order, int outer, Visit visit) {
    const Index size = BlockSearch::block_rows();
    const Index work = (context_.table.nodes + 64) * (context_.rows.features + 8);
    const Index grain = size * std::clamp<Index>((1 << 24) / (size * work), 1, 64);
    team_.for_ranges(std::ssize(order), grain, [&](Index begin, Index end, int inner) {
      auto& searcher = searchers_[outer + inner];  // only one of the two loops is parallel
      if (!searcher) searcher = std::make_unique<BlockSearch>(context_);
      for (Index first = begin; first < end; first += size) {
        visit(*searcher, order.subspan(first, std::min(size, end - first)), first);
      }
    });
  }

  SearchContext& context_;
  Team& team_;
  std::vector<std::unique_ptr<BlockSearch>> searchers_;
};

}  // namespace

Matches find_winners(const Rows& rows, MatrixView<const double> weights,
                     const SearchOptions& options, Team& team) {
  // These choices affect the time alone. The screen's set-up costs as much as a few rows.
  if (rows.count < 8 || (weights.rows <= 6 && rows.features > 256) ||
      rows.features > NodeTable::most_features) {
    return exact_search(rows, weights, options.excluded, team);
  }
  const bool hinted = !options.hints.empty();
  const bool prune = rows.count >= 512 && weights.rows >= (hinted ? 48 : 200);

  SearchContext context(rows, weights, prune, team);
  Search search(context, team);
  const auto guessed = prune && !hinted ? search.guess_hints() : std::vector<NodeIndex>{};
  if (prune) context.hints = hinted ? options.hints.data() : guessed.data();
  if (!options.excluded.empty()) context.excluded = options.excluded.data();
  return search.find();
}

}  // namespace somics::som
