#include "neighborly/match.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dispatch.hpp"
#include "neighborly/nodes.hpp"

namespace somics::neighborly {

Matches match_rows(MatrixView<const float> rows, const Network& network, Team& team) {
  std::vector<Nodes> nodes(network.class_count, {0, rows.columns});
  std::vector<std::vector<std::int32_t>> regions(network.class_count);
  for (Index region = 0; region < network.weights.rows; ++region) {
    nodes[network.classes[region]].add(network.weights.row(region));
    regions[network.classes[region]].push_back(region);
  }

  const auto kernels = simd::kernels<simd::NeighborlyKernels>();
  Matches matches{{rows.rows, network.class_count, -1},
                  {rows.rows, network.class_count, INFINITY},
                  std::vector<std::int32_t>(rows.rows, -1)};
  team.for_ranges(rows.rows, 256, [&](Index begin, Index end, int) {
    std::vector<simd::Closest> closest(network.class_count);
    // At degree 0 no region fires, so none has a vote.
    const auto claim = [](simd::Closest c) {
      return std::pair(c.degree, c.degree > 0 ? c.tied : 0);
    };
    for (Index row = begin; row < end; ++row) {
      for (Index c = 0; c < network.class_count; ++c) {
        closest[c] =
            kernels.compare(nodes[c].blocks(), &rows(row, 0), network.reach, network.by_degree);
      }
      const auto leader = std::ranges::max_element(closest, {}, claim);
      if (leader->degree > 0 && std::ranges::count(closest, claim(*leader), claim) == 1) {
        matches.verdicts[row] = leader - closest.begin();
      }
      for (Index c = 0; c < network.class_count; ++c) {
        const bool outranked = network.by_degree && claim(closest[c]) != claim(*leader);
        if (outranked || std::isinf(closest[c].gap)) continue;
        matches.nearest(row, c) = regions[c][closest[c].nearest];
        matches.gaps(row, c) = closest[c].gap;
      }
    }
  });
  return matches;
}

}  // namespace somics::neighborly
