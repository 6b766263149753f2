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

// Deals the rows out to the threads, in blocks.
class BlockDealer {
 public:
  BlockDealer(SearchContext& context, Team& team)
      : context_(context), team_(team), searchers_(team.size()) {}

  // Calls visit(searcher, rows, worker). The block is the front of `rows`; the rest comes next.
  //
  // Rows are sorted within slabs, which are large enough to fill blocks with similar rows and may
  // stay in the cache. Threads take whole slabs if there are enough, and else share the one.
  template <class Visit>
  void deal(Visit visit) {
    const Index count = context_.rows.count, nodes = context_.table.nodes;
    const Index slab = std::max<Index>(1 << 13, 128 * nodes), size = BlockSearch::block_rows();
    const Index work = size * (nodes + 64) * (context_.rows.features + 8);
    const Index grain = size * std::clamp<Index>((1 << 26) / work, 1, 16);
    const bool slabs = count >= 4 * team_.size() * slab;
    team_.for_ranges(count, slabs ? slab : count, [&](Index first, Index past, int outer) {
      const auto order = rows_by_hint(context_.hints, first, past, nodes);
      team_.for_ranges(past - first, grain, [&](Index begin, Index end, int inner) {
        const int worker = outer + inner;  // only one of the two loops is parallel
        auto& searcher = searchers_[worker];
        if (!searcher) searcher = std::make_unique<BlockSearch>(context_);
        for (; begin < end; begin += size)
          visit(*searcher, std::span(order).subspan(begin), worker);
      });
    });
  }

 private:
  SearchContext& context_;
  Team& team_;
  std::vector<std::unique_ptr<BlockSearch>> searchers_;
};

// For rows that come without hints: the best of every few nodes.
std::vector<NodeIndex> guess_hints(const SearchContext& context, BlockDealer& dealer) {
  const Index nodes = context.table.nodes;
  std::vector<NodeIndex> landmarks, hints(context.rows.count);
  for (Index node = 0; node < nodes; node += nodes < 512 ? 3 : 7) landmarks.push_back(node);
  dealer.deal([&](BlockSearch& searcher, std::span<const RowIndex> rows, int) {
    searcher.guess(rows, landmarks, hints);
  });
  return hints;
}

}  // namespace

// This and the choices below affect the time alone. The screen's set-up costs as much as a few
// rows.
bool screen_pays(Index rows, MatrixView<const double> weights) {
  return rows >= 8 && (weights.rows > 6 || weights.columns <= 4096) &&
         weights.columns <= NodeTable::most_features;
}

void screened_search(const Rows& rows, MatrixView<const double> weights,
                     const SearchOptions& options, Team& team, const Visitor& visit) {
  const bool hinted = !options.hints.empty();
  const bool prune =
      rows.count >= 512 && weights.rows >= 48 && weights.size() >= (hinted ? 2048 : 8192);

  SearchContext context(rows, weights, prune, team);
  BlockDealer dealer(context, team);
  const auto guessed = prune && !hinted ? guess_hints(context, dealer) : std::vector<NodeIndex>{};
  if (prune) context.hints = hinted ? options.hints.data() : guessed.data();
  if (!options.excluded.empty()) context.excluded = options.excluded.data();
  dealer.deal([&](BlockSearch& searcher, std::span<const RowIndex> block, int worker) {
    visit(searcher.search(block), worker);
  });
}

Matches find_winners(const Rows& rows, MatrixView<const double> weights,
                     const SearchOptions& options, Team& team) {
  if (!screen_pays(rows.count, weights)) return exact_search(rows, weights, options.excluded, team);
  Matches matches{std::vector<NodeIndex>(rows.count), std::vector<double>(rows.count)};
  screened_search(rows, weights, options, team, [&](const Found& found, int) {
    for (Index k = 0; k < found.batch.rows; ++k) {
      matches.winners[found.rows[k]] = found.winners[k];
      matches.squared_distances[found.rows[k]] = found.squared_distances[k];
    }
  });
  return matches;
}

}  // namespace somics::som
