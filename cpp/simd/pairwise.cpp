#include "simd/pairwise.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

// Covers the rows x from `x` on with vectors of this width, then with narrower ones.
template <Relation relation, Connectives connectives, int Lanes = lanes<double>>
void compare_from(const PairBlock& block, Index x = 0) {
  using V = Vector<double, Lanes>;
  const V zero{}, one = zero + 1;
  for (; x + Lanes <= block.x_count; x += Lanes) {
    const V position = load<Lanes>(block.x_positions + x);
    V lower = load<Lanes>(block.lower + x), upper = load<Lanes>(block.upper + x);
    for (Index y = 0; y < block.y_count; ++y) {
      const V gap = block.y_positions[y] - position, d = block.membership[y] - zero;
      const V r = max(relation == Relation::order ? gap : 1 - max(gap, -gap), zero);
      if constexpr (connectives == Connectives::lukasiewicz) {
        lower = min(1 - r + d, lower);
        upper = max(r + d - 1, upper);
      } else if constexpr (connectives == Connectives::godel) {
        lower = min(r <= d ? one : d, lower);
        upper = max(min(r, d), upper);
      } else {
        lower = min(max(1 - r, d), lower);
        upper = max(r * d, upper);
      }
    }
    store(block.lower + x, lower);
    store(block.upper + x, upper);
  }
  if constexpr (Lanes > 1) compare_from<relation, connectives, Lanes / 2>(block, x);
}

template <Connectives connectives>
void compare_with(const PairBlock& block, Relation relation) {
  if (relation == Relation::order) return compare_from<Relation::order, connectives>(block);
  compare_from<Relation::triangular, connectives>(block);
}

void compare(const PairBlock& block, Relation relation, Connectives connectives) {
  using enum Connectives;
  if (connectives == godel) return compare_with<godel>(block, relation);
  if (connectives == product) return compare_with<product>(block, relation);
  compare_with<lukasiewicz>(block, relation);
}

}  // namespace

template <>
PairwiseKernels kernels_for<PairwiseKernels, target>() {
  return {compare};
}

}  // namespace somics::simd
