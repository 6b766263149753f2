#include "neighborly/poll.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/dispatch.hpp"
#include "neighborly/points.hpp"

namespace somics::neighborly {
namespace {

constexpr Index batch_rows = 64;

// A network, with its regions listed by class.
class Voter {
 public:
  Voter(const Network& network, Index first_region, float reach, bool by_degree)
      : network_(network),
        first_region_(first_region),
        reach_(reach),
        by_degree_(by_degree),
        complete_(std::ranges::none_of(std::span(network.weights.data, network.weights.size()),
                                       [](float weight) { return std::isnan(weight); })),
        regions_of_class_(network.counts.columns) {
    for (Index region = 0; region < network.weights.rows; ++region) {
      regions_of_class_[network.classes[region]].push_back(region);
    }
  }

  void vote(MatrixView<const float> rows, Index begin, Index end, Poll& poll) const {
    Points batch(end - begin, network_.weights.columns);
    bool complete = complete_;
    for (Index row = begin; row < end; ++row) {
      for (Index a = 0; a < network_.weights.columns; ++a) {
        complete &= !std::isnan(batch(row - begin, a) = rows(row, network_.attributes[a]));
      }
    }
    Matrix<simd::Closest> closest(batch.size(), std::ssize(regions_of_class_));
    for (Index c = 0; c < closest.columns; ++c) {
      const auto& regions = regions_of_class_[c];
      kernels_.compare({batch.blocks(), network_.weights.data, regions.data(), std::ssize(regions),
                        reach_, by_degree_, complete},
                       &closest(0, c), closest.columns);
    }
    for (Index row = begin; row < end; ++row) count(closest.row(row - begin), row, poll);
  }

 private:
  // `closest` has the row's match with each class.
  void count(std::span<const simd::Closest> closest, Index row, Poll& poll) const {
    // At degree 0 no region fires, so none has a say.
    const auto claim = [](simd::Closest c) {
      return std::pair(c.degree, c.degree > 0 ? c.tied : 0);
    };
    const auto leader = std::ranges::max_element(closest, {}, claim);
    poll.verdicts(row, leader - closest.begin()) +=
        leader->degree > 0 && std::ranges::count(closest, claim(*leader), claim) == 1;

    simd::Closest winner{0, 0, -1, INFINITY};
    for (Index c = 0; c < std::ssize(closest); ++c) {
      if (by_degree_ && claim(closest[c]) != claim(*leader)) continue;
      if (closest[c].gap < winner.gap) winner = closest[c];
      if (closest[c].gap < poll.gaps(row, c)) {
        poll.gaps(row, c) = closest[c].gap;
        poll.regions(row, c) = first_region_ + closest[c].nearest;
      }
    }
    if (winner.nearest < 0) return;
    const auto members = network_.counts.row(winner.nearest);
    const double size = std::accumulate(members.begin(), members.end(), 0.0);
    for (Index c = 0; c < std::ssize(members); ++c) poll.votes(row, c) += members[c] / size;
  }

  const Network& network_;
  Index first_region_;
  float reach_;
  bool by_degree_, complete_;
  std::vector<std::vector<std::int32_t>> regions_of_class_;
  simd::NeighborlyKernels kernels_ = simd::kernels<simd::NeighborlyKernels>();
};

}  // namespace

Poll poll_networks(MatrixView<const float> rows, std::span<const Network> networks, float reach,
                   bool by_degree, Team& team) {
  std::vector<Voter> voters;
  for (Index first_region = 0; const Network& network : networks) {
    voters.emplace_back(network, first_region, reach, by_degree);
    first_region += network.weights.rows;
  }
  const Index classes = networks[0].counts.columns;
  Poll poll{{rows.rows, classes},
            {rows.rows, classes},
            {rows.rows, classes, -1},
            {rows.rows, classes, INFINITY}};
  team.for_ranges(rows.rows, batch_rows, [&](Index begin, Index end, int) {
    for (const Voter& voter : voters) {
      team.checkpoint();
      voter.vote(rows, begin, end, poll);
    }
  });
  return poll;
}

}  // namespace somics::neighborly
