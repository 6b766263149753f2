// Kohonen's algorithm on a large map, with the work of 16 steps done at once and on all threads.
//
// Each winner depends on all earlier steps, but only through distances, and these follow from
// Stewart's theorem without the weights. When node w moves a share h of the way to row x,
//   |y - w'|^2 = (1 - h) |y - w|^2 + h |y - x|^2 - h (1 - h) |x - w|^2   for any row y.
// So one matrix product gives the distances of a block of rows to the nodes as they were before it,
// the theorem keeps them current while the winners are picked in turn, and the nodes then catch up.
// The steps are those of OnlineNodes::learn, unless two nodes tie to within rounding.
#pragma once

#include "som/online_nodes.hpp"

namespace somics::som {

class OnlineBlocks {
 public:
  // Whether a map is large enough. The threads have no say, since they must not change a result.
  static bool pays(const OnlineNodes& nodes);

  explicit OnlineBlocks(OnlineNodes& nodes);

  // As OnlineNodes::learn, to which it leaves the blocks that lack a value.
  double learn(const Rows& rows, std::span<const RowIndex> order, const Neighborhood& neighborhood,
               Team& team);

 private:
  static constexpr Index block_size = 16;

  void prepare();                 // what the coming block's distances need besides the nodes
  void measure(NodeRange range);  // those distances, into squares_
  double choose_winners(Index count, const Neighborhood& neighborhood);  // of its first rows
  void catch_up(NodeRange range);  // moves the nodes as the chosen winners ask
  void advance(bool then_measure, Team& team);

  OnlineNodes& nodes_;
  simd::OnlineKernels kernels_ = simd::kernels<simd::OnlineKernels>();
  PaddedMatrix rows_, chosen_rows_;  // the coming block, and the one whose winners are known
  PaddedMatrix offsets_;             // features x rows: -2 (row - first row)
  PaddedMatrix between_;             // rows x rows: squared distances
  double constants_[block_size];     // the terms of each row's distances that hold no node
  PaddedMatrix squares_, shares_;    // rows x nodes
  NodeRange moved_[block_size];      // the nodes that each chosen row has yet to pull
};

}  // namespace somics::som
