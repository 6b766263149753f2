#include "simd/pairwise.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

template <Relation relation, Connectives connectives>
void compare_as(const PairBlock& block) {
  sweep<lanes<double>>(block.x_count, [&]<int Lanes>(Index x) {
    using V = Vector<double, Lanes>;
    const V zero{}, one = zero + 1;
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
  });
}

template <Connectives connectives>
void compare_with(const PairBlock& block, Relation relation) {
  if (relation == Relation::order) return compare_as<Relation::order, connectives>(block);
  compare_as<Relation::triangular, connectives>(block);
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
