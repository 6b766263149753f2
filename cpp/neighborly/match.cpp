#include "neighborly/match.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/dispatch.hpp"
#include "neighborly/nodes.hpp"

namespace somics::neighborly {
namespace {

// The class of most regions with this degree, or -1 if classes tie.
std::int32_t dominant_class(std::int32_t degree, std::span<const std::int32_t> degrees,
                            std::span<const std::int32_t> classes, std::vector<Index>& votes) {
  std::ranges::fill(votes, 0);
  for (Index region = 0; region < std::ssize(classes); ++region) {
    if (degrees[region] == degree) ++votes[classes[region]];
  }
  const auto most = std::ranges::max_element(votes);
  return std::ranges::count(votes, *most) == 1 ? most - votes.begin() : -1;
}

}  // namespace

Matches match_rows(MatrixView<const float> rows, const Network& network, Team& team) {
  const Index count = network.weights.rows;
  Nodes nodes(0, rows.columns);
  for (Index region = 0; region < count; ++region) nodes.add(network.weights.row(region));

  const auto kernels = simd::kernels<simd::NeighborlyKernels>();
  Matches matches{{rows.rows, network.class_count, -1},
                  {rows.rows, network.class_count, INFINITY},
                  std::vector<std::int32_t>(rows.rows)};
  team.for_ranges(rows.rows, 256, [&](Index begin, Index end, int) {
    std::vector<std::int32_t> degrees(round_up(count, simd::node_block));
    std::vector<float> gaps(degrees.size());
    std::vector<Index> votes(network.class_count);
    for (Index row = begin; row < end; ++row) {
      kernels.compare(nodes.blocks(), &rows(row, 0), network.reach, degrees.data(), gaps.data());
      const auto highest =
          std::accumulate(degrees.begin(), degrees.begin() + count, 0, std::ranges::max);
      const auto verdict =
          highest > 0 ? dominant_class(highest, degrees, network.classes, votes) : -1;
      matches.verdicts[row] = verdict;
      for (Index region = 0; region < count; ++region) {
        const Index c = network.classes[region];
        const auto leads = [&] {
          return degrees[region] == highest && (verdict < 0 || c == verdict);
        };
        if (gaps[region] < matches.gaps(row, c) && (!network.by_degree || leads())) {
          matches.gaps(row, c) = gaps[region];
          matches.nearest(row, c) = region;
        }
      }
    }
  });
  return matches;
}

}  // namespace somics::neighborly
