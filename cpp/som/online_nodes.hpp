// Kohonen's algorithm: each row in turn pulls its winner, and the winner's neighbours, towards it.
// OnlineSOM and GranularSOM differ only in who the neighbours are.
#pragma once

#include <functional>
#include <span>

#include "core/aligned.hpp"
#include "core/dispatch.hpp"
#include "core/rows.hpp"
#include "core/team.hpp"
#include "simd/online.hpp"

namespace somics::som {

// A matrix whose rows are whole cache lines, padded with zeros.
class PaddedMatrix {
 public:
  PaddedMatrix(Index rows, Index columns)
      : length_(round_up(columns, simd::line_length)), values_(rows * length_) {}

  Index length() const { return length_; }
  double* operator[](Index row) { return values_.data() + row * length_; }

 private:
  Index length_;
  AlignedVector<double> values_;
};

struct NodeRange {
  Index begin = 0, end = 0;
};

// Writes, at each node's own place in `shares`, how much of the way to the row that node moves. It
// returns the range that it wrote; no other node moves.
using Neighborhood = std::function<NodeRange(Index winner, double* shares)>;

// The weights while they learn, in float64 whatever the rows are.
class OnlineNodes {
 public:
  // `weights` is nodes x features. With `unit`, rows and nodes have length 1 and the nodes keep it,
  // as under cosine and correlation.
  OnlineNodes(MatrixView<const double> weights, bool unit);

  Index count() const { return count_; }
  Index features() const { return features_; }
  bool unit() const { return unit_; }
  Matrix<double> weights();

  // Puts the nodes from `first_node` on at the rows of `points`, wherever those are not NaN.
  void place(MatrixView<const double> points, Index first_node = 0);

  // Presents the rows that `order` names. Returns the sum of the squared distances to the winners.
  double learn(const Rows& rows, std::span<const RowIndex> order, const Neighborhood& neighborhood,
               Team& team);

  // A padded row against some of the nodes. `missing` says whether it may hold NaN.
  simd::RowAndNodes against(const double* row, NodeRange nodes, bool missing = false) {
    return {row, weights_[nodes.begin], nodes.end - nodes.begin, weights_.length(), missing};
  }

 private:
  Index count_, features_;
  bool unit_;
  simd::OnlineKernels kernels_ = simd::kernels<simd::OnlineKernels>();
  PaddedMatrix weights_;
};

}  // namespace somics::som
