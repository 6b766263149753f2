#include "som/batch_totals.hpp"

namespace somics::som {

BatchTotals batch_totals(const Rows& rows, MatrixView<const double> weights,
                         std::span<const NodeIndex> hints, stats::FixedPoint fixed, bool missing,
                         Team& team) {
  const stats::GroupOptions per_winner{weights.rows, missing};
  BatchTotals totals;

  // Summing during the search saves a pass over the table, but takes a set of sums per thread.
  const bool sums_are_small = team.size() <= std::max<Index>(2, rows.count / (8 * weights.rows));
  if (!sums_are_small || !screen_pays(rows.count, weights)) {
    Matches matches = find_winners(rows, weights, {hints, {}}, team);
    totals.sums = stats::group_sums(rows, fixed, per_winner, matches.winners, team);
    totals.squared_distances.add(matches.squared_distances, rows.weights);
    totals.winners = std::move(matches.winners);
    return totals;
  }

  totals.winners.resize(rows.count);
  std::vector<stats::ExactSum> squares(team.size());
  stats::GroupSums sums(fixed, per_winner, team.size());
  screened_search(rows, weights, {hints, {}}, team, [&](const Found& found, int worker) {
    for (Index k = 0; k < found.batch.rows; ++k) totals.winners[found.rows[k]] = found.winners[k];
    squares[worker].add(std::span(found.squared_distances, found.batch.rows), found.batch.weights);
    sums.add(worker, found.batch, found.winners);
  });
  totals.sums = std::move(sums).total(team);
  for (const auto& part : squares) totals.squared_distances.add(part);
  return totals;
}

}  // namespace somics::som
