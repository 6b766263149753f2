#include "som/batch_totals.hpp"

namespace somics::som {

BatchTotals batch_totals(const Rows& rows, MatrixView<const double> weights,
                         std::span<const NodeIndex> hints, stats::FixedPoint fixed, bool missing,
                         Team& team) {
  const stats::GroupOptions per_winner{weights.rows, missing};
  BatchTotals totals{std::vector<NodeIndex>(rows.count), {}, {}};
  std::vector<stats::ExactSum> squares(team.size());

  // Summing during the search saves a pass over the table, but takes a set of sums per thread.
  const bool in_one_pass = team.size() <= std::max<Index>(2, rows.count / (8 * weights.rows));
  stats::GroupSums sums(fixed, per_winner, team.size());
  search(rows, weights, {hints, {}}, team, [&](const Found& found, int worker) {
    for (Index k = 0; k < found.batch.rows; ++k) totals.winners[found.rows[k]] = found.winners[k];
    squares[worker].add(std::span(found.squared_distances, found.batch.rows));
    if (in_one_pass) sums.add(worker, found.batch, found.winners);
  });

  totals.sums = in_one_pass ? std::move(sums).total(team)
                            : stats::group_sums(rows, fixed, per_winner, totals.winners, team);
  for (const auto& part : squares) totals.squared_distances.add(part);
  return totals;
}

}  // namespace somics::som
