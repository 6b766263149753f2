// The winner search. Its result is that of computing every distance in float64, for any hints,
// thread count and instruction set; it only does less work. block_search.hpp says how.
//
// Throughout the search, `weights` is nodes x features.
#pragma once

#include <span>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"
#include "simd/rows.hpp"
#include "som/lattice.hpp"

namespace somics::som {

struct SearchOptions {
  std::span<const NodeIndex> hints;     // optional, per row: a near node, such as its last winner
  std::span<const NodeIndex> excluded;  // optional, per row: a node that may not win
};

// Some rows and their winners. A row with no observed value has no_node and NaN.
struct Found {
  simd::Batch batch;
  const RowIndex* rows;  // their places in the table; like the next two, one per row of the batch
  const NodeIndex* winners;
  const double* squared_distances;
};
using Visitor = std::function<void(const Found&, int worker)>;

// Whether a float32 screen of the nodes is faster, for this many rows, than exact_search.
bool screen_pays(Index rows, MatrixView<const double> weights);

// Where the screen pays, this shows each row to `visit` once, in no set order, while its values are
// still in the cache.
void screened_search(const Rows& rows, MatrixView<const double> weights,
                     const SearchOptions& options, Team& team, const Visitor& visit);

// Per row, as in Found.
struct Matches {
  std::vector<NodeIndex> winners;
  std::vector<double> squared_distances;
};

// By the faster of the two searches.
Matches find_winners(const Rows& rows, MatrixView<const double> weights,
                     const SearchOptions& options, Team& team);

}  // namespace somics::som
