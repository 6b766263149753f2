// The definition of a winner, and the search that follows it to the letter.
#pragma once

#include <limits>

#include "som/search/search.hpp"

namespace somics::som {

// The nearest of the nodes offered, in any order. A tie goes to the lowest index.
struct Nearest {
  NodeIndex node = no_node;
  double square = std::numeric_limits<double>::infinity();

  void offer(NodeIndex other, double other_square) {
    if (other_square < square || (other_square == square && other < node)) {
      *this = {other, other_square};
    }
  }

  // Allows for the `gaps` values that the row, one of `rows`, lacks.
  void finish(const Rows& rows, Index gaps) {
    if (gaps == rows.features || node == no_node) {
      *this = {no_node, std::numeric_limits<double>::quiet_NaN()};
    } else if (gaps > 0) {
      square = rows.over_all_features(square, gaps);
    }
  }
};

// Every distance in float64. It is the fastest way when there are few nodes or few rows.
// `excluded` is as in SearchOptions.
Matches exact_search(const Rows& rows, MatrixView<const double> weights,
                     std::span<const NodeIndex> excluded, Team& team);

// Rows x nodes, as the search measures them. NaN for a row with no value.
Matrix<double> squared_distances(const Rows& rows, MatrixView<const double> weights, Team& team);

}  // namespace somics::som
