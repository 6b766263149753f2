#include "simd/neighborly.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>;

const float* weights_from(NodeBlocks nodes, Index node) {
  return nodes.weights + node / node_block * nodes.attributes * node_block + node % node_block;
}

Floats gaps_at(const float* weights, const float* row, Index attribute) {
  const Floats difference = load(weights + attribute * node_block) - row[attribute];
  return reinterpret_cast<Floats>(reinterpret_cast<Ints>(difference) & 0x7fffffff);
}

Floats to_floats(Ints counts) { return __builtin_convertvector(counts, Floats); }

template <Firing rule>
Ints fires(const float* weights, const float* row, Index attributes, float reach) {
  Floats total{};
  Ints terms = broadcast<std::int32_t>(rule == Firing::complete_mean ? attributes : 0);
  for (Index attribute = 0; attribute < attributes; ++attribute) {
    const Floats gaps = gaps_at(weights, row, attribute);
    if constexpr (rule == Firing::every) {
      total = max(gaps, total);
      if (attribute % 8 == 7 && !lane_bits(total <= reach)) break;
    } else if constexpr (rule == Firing::complete_mean) {
      total += gaps;
    } else {
      total += max(gaps, Floats{});
      terms -= rule == Firing::differing ? gaps > 0 : gaps >= 0;
    }
  }
  return rule == Firing::every ? total <= reach : total <= reach * to_floats(terms);
}

template <Firing rule>
Index list_fired(NodeBlocks nodes, const float* row, float reach, std::int32_t* fired) {
  Index count = 0;
  // Listing 64 nodes at a time spares the branch that each vector would mispredict.
  for (Index first = 0; first < nodes.count; first += 64) {
    const Index size = min<Index>(nodes.count - first, 64);
    std::uint64_t bits = 0;
    for (Index lane = 0; lane < size; lane += width) {
      const float* weights = weights_from(nodes, first + lane);
      bits |= std::uint64_t{lane_bits(fires<rule>(weights, row, nodes.attributes, reach))} << lane;
    }
    bits &= ~std::uint64_t{0} >> (64 - size);
    for (; bits; bits &= bits - 1) fired[count++] = first + __builtin_ctzll(bits);
  }
  return count;
}

Index fire(NodeBlocks nodes, const float* row, Firing rule, float reach, std::int32_t* fired) {
  if (rule == Firing::every) return list_fired<Firing::every>(nodes, row, reach, fired);
  if (rule == Firing::differing) return list_fired<Firing::differing>(nodes, row, reach, fired);
  if (rule == Firing::mean) return list_fired<Firing::mean>(nodes, row, reach, fired);
  return list_fired<Firing::complete_mean>(nodes, row, reach, fired);
}

Closest compare(NodeBlocks nodes, const float* row, float reach, bool by_degree) {
  const Floats none = broadcast(__builtin_inff());
  Floats smallest = none;
  Ints highest = broadcast(-1), tied{}, nearest{}, node;
  for (int lane = 0; lane < width; ++lane) node[lane] = lane;

  for (Index first = 0; first < nodes.count; first += width, node += width) {
    const float* weights = weights_from(nodes, first);
    Floats total{};
    Ints degree{}, terms{};
    for (Index attribute = 0; attribute < nodes.attributes; ++attribute) {
      const Floats gaps = gaps_at(weights, row, attribute);
      total += max(gaps, Floats{});
      degree -= gaps <= reach;
      terms -= gaps >= 0;
    }
    const Ints present = node < static_cast<std::int32_t>(nodes.count);
    const Floats gap = present ? min(total / to_floats(terms), none) : none;
    degree |= ~present;
    const Ints higher = degree > highest, equal = degree == highest;
    const Ints nearer = by_degree ? higher | (equal & (gap < smallest)) : gap < smallest;
    smallest = nearer ? gap : smallest;
    nearest = nearer ? node : nearest;
    tied = higher ? broadcast(1) : tied - equal;
    highest = max(highest, degree);
  }

  Closest closest{-1, 0, 0, none[0]};
  for (int lane = 0; lane < width; ++lane) closest.degree = max(closest.degree, highest[lane]);
  const Ints leading = highest == closest.degree;
  tied &= leading;
  if (by_degree) smallest = leading ? smallest : none;
  for (int lane = 0; lane < width; ++lane) {
    closest.tied += tied[lane];
    closest.gap = min(closest.gap, smallest[lane]);
  }
  nearest = smallest == closest.gap ? nearest : node;  // `node` is now past them all
  closest.nearest = nearest[0];
  for (int lane = 0; lane < width; ++lane) closest.nearest = min(closest.nearest, nearest[lane]);
  return closest;
}

unsigned overlaps(const float* lows, const float* highs, Index attributes, const float* low,
                  const float* high) {
  unsigned bits = 0;
  for (Index lane = 0; lane < node_block; lane += width) {
    Floats below{}, above{};
    for (Index attribute = 0; attribute < attributes; ++attribute) {
      below = max(low[attribute] - load(highs + attribute * node_block + lane), below);
      above = max(load(lows + attribute * node_block + lane) - high[attribute], above);
      if (attribute % 8 == 7 && !lane_bits(below + above == 0)) break;
    }
    bits |= lane_bits(below + above == 0) << lane;
  }
  return bits;
}

}  // namespace

template <>
NeighborlyKernels kernels_for<NeighborlyKernels, target>() {
  return {fire, compare, overlaps};
}

}  // namespace somics::simd
