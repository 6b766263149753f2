#include "som/online_nodes.hpp"

#include <algorithm>
#include <cmath>

namespace somics::som {

OnlineNodes::OnlineNodes(MatrixView<const double> weights, bool unit)
    : count_(weights.rows), features_(weights.columns), unit_(unit), weights_(count_, features_) {
  for (Index node = 0; node < count_; ++node) std::ranges::copy(weights.row(node), weights_[node]);
}

Matrix<double> OnlineNodes::weights() {
  Matrix<double> weights(count_, features_);
  for (Index node = 0; node < count_; ++node) {
    std::copy_n(weights_[node], features_, weights.row(node).begin());
  }
  return weights;
}

void OnlineNodes::place(MatrixView<const double> points, Index first_node) {
  for (Index i = 0; i < points.rows; ++i) {
    double* node = weights_[first_node + i];
    for (Index f = 0; f < features_; ++f)
      node[f] = std::isnan(points(i, f)) ? node[f] : points(i, f);
    if (unit_) kernels_.scale_to_unit(node, weights_.length());
  }
}

double OnlineNodes::learn(const Rows& rows, std::span<const RowIndex> order,
                          const Neighborhood& neighborhood, Team& team) {
  const Index steps = std::ssize(order), length = weights_.length();
  // Rows are read a few at a time, while the next few are on their way from memory.
  const Index batch = std::clamp<Index>(1024 / length, 1, 16);
  const Index batches_per_check = ceil_div(1 << 22, batch * count_ * length);
  PaddedMatrix block(batch, features_), squares(1, count_), shares(1, count_);
  double error = 0;
  for (Index first = 0; first < steps; first += batch) {
    if (first / batch % batches_per_check == 0) team.checkpoint();
    const Index count = std::min(batch, steps - first);
    const bool missing =
        read(rows, {first, count, 0, features_, order.data()}, {block[0], count, length});
    // Asked for together, the rows' pages are looked up side by side.
    for (Index i = first + batch; i < std::min(first + 2 * batch, steps); ++i) {
      prefetch_row(rows, order[i]);
    }
    for (Index i = 0; i < count; ++i) {
      const Index gaps = missing ? std::count_if(block[i], block[i] + features_,
                                                 [](double value) { return std::isnan(value); })
                                 : 0;
      if (gaps == features_) continue;
      kernels_.distances(against(block[i], {0, count_}, gaps > 0), squares[0]);
      const Index winner = kernels_.first_minimum(squares[0], squares.length());
      error += rows.over_all_features(squares[0][winner], gaps);
      const NodeRange moved = neighborhood(winner, shares[0]);
      kernels_.pull(against(block[i], moved, gaps > 0), shares[0] + moved.begin, unit_);
    }
  }
  return error;
}

}  // namespace somics::som
