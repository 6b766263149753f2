// The nodes, laid out for the search, and the error margins that keep it exact.
//
// Rows x and nodes w are centred on the nodes' mean and scaled by a power of two. The nearest node
// is the one with the lowest score s(w) = |w|^2 / 2 - x . w.
//
// Rounding. A float32 score over d features, with up to d more terms for missing values, is off by
// less than e (|w|^2 + |x|^2) / 2, where e = 5 (d + 8) / (2^24 - d): the usual bound for a dot
// product, and a few roundings for the conversions. Each bias is lowered by e |w|^2 / 2 in advance,
// so for a computed score c,
//     c - e |x|^2 / 2  <=  s  <=  c + e |w|^2 + e |x|^2 / 2.
// The winner therefore scores at most  min (c + e |w|^2) + e |x|^2.  All nodes under that limit get
// a float64 distance, and nearly always there is just one.
//
// Sketches. A vector's sketch is its coordinates on a few orthonormal axes, then the length of what
// is left. By Cauchy-Schwarz on the remainders, x . w <= sketch(x) . sketch(w). So a score from
// sketches is a lower bound on the true one, and sketches lie no farther apart than their vectors.
// The row's coordinates are float32 dot products too, so a sketch has the wider margin 4 e.
//
// Groups. Nodes that lie close together form a group, whose mean is scored like a node. By the
// triangle inequality no member is nearer to a row than that centre less the group's radius. This
// holds over the observed features alone too, where the radius can only be smaller.
#pragma once

#include <vector>

#include "core/aligned.hpp"
#include "core/team.hpp"
#include "simd/screen.hpp"
#include "som/lattice.hpp"

namespace somics::som {

// The weights in float64, padded as the distance kernel wants them.
AlignedVector<double> padded_weights(MatrixView<const double> weights);

// The nodes and then the groups' centres, or their sketches, in float32.
struct ScreenNodes {
  Index features = 0;
  float error = 0;             // the margin e
  std::vector<float> negated;  // a row each
  std::vector<float> bias;     // (1 - error) |w|^2 / 2
};

class NodeTable {
 public:
  // Past this many features the margins rule out too little to pay for the screen.
  static constexpr Index most_features = 1 << 19;

  // Without `prune` there are no sketches, and the groups have no centres or radii.
  NodeTable(MatrixView<const double> weights, bool prune, Team& team);

  bool sketched() const { return sketch.features > 0; }
  // What the first bounds work with: the sketches, or nodes too short to need any.
  const ScreenNodes& coarse() const { return sketched() ? sketch : full; }

  // The values of simd::Tiles, whose nodes are `members`.
  AlignedVector<float> tiles() const;

  Index nodes, groups;
  Index center_tiles;            // those that the groups' centres fill
  AlignedVector<double> exact;   // see padded_weights
  AlignedVector<double> center;  // the nodes' mean, padded likewise
  double scale = 1;              // a value is screened as (value - center) * scale
  float underflow = 0;  // an absolute margin, for terms too small for float32 or for float64
  ScreenNodes full, sketch;
  std::vector<float> axes;   // a row each
  std::vector<float> zeros;  // the axes' bias
  std::vector<float> slack;  // e |w|^2, per node
  std::vector<float> radii;  // per group
  // A tile per group, then tiles of the centres. A short tile repeats its last entry.
  std::vector<NodeIndex> members;
  std::vector<NodeIndex> all;  // 0, 1, 2, ...

 private:
  Matrix<double> standardized(std::span<const NodeIndex> which) const;
  void choose_axes();
  void enter(Index first,
             MatrixView<const double> values);  // in `full` and `sketch`, from row `first`
  void enter_centers(Index begin, Index end);   // of these groups

  Matrix<double> projection_;  // the axes, a column each
};

}  // namespace somics::som
