#include "simd/neighborly.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>;

// A vector's worth of points, from `first` on. Their attributes are `point_block` apart.
const float* points_from(PointBlocks points, Index first) {
  return points.values + first / point_block * points.attributes * point_block +
         first % point_block;
}

Floats gaps_at(const float* points, const float* other, Index attribute) {
  const Floats difference = load(points + attribute * point_block) - other[attribute];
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
Index list_fired(PointBlocks nodes, const float* row, float reach, std::int32_t* fired) {
  Index count = 0;
  // Listing 64 nodes at a time spares the branch that each vector would mispredict.
  for (Index first = 0; first < nodes.count; first += 64) {
    const Index size = min<Index>(nodes.count - first, 64);
    std::uint64_t bits = 0;
    for (Index lane = 0; lane < size; lane += width) {
      const float* weights = points_from(nodes, first + lane);
      bits |= std::uint64_t{lane_bits(fires<rule>(weights, row, nodes.attributes, reach))} << lane;
    }
    bits &= ~std::uint64_t{0} >> (64 - size);
    for (; bits; bits &= bits - 1) fired[count++] = first + __builtin_ctzll(bits);
  }
  return count;
}

Index fire(PointBlocks nodes, const float* row, Firing rule, float reach, std::int32_t* fired) {
  if (rule == Firing::every) return list_fired<Firing::every>(nodes, row, reach, fired);
  if (rule == Firing::differing) return list_fired<Firing::differing>(nodes, row, reach, fired);
  if (rule == Firing::mean) return list_fired<Firing::mean>(nodes, row, reach, fired);
  return list_fired<Firing::complete_mean>(nodes, row, reach, fired);
}

template <bool complete>
void compare_rows(const Comparison& job, Closest* closest, Index step) {
  const Index attributes = job.rows.attributes;
  const Floats none = broadcast(__builtin_inff()), reach = broadcast(job.reach);
  for (Index first = 0; first < job.rows.count; first += width) {
    const float* rows = points_from(job.rows, first);
    Floats smallest = none;
    Ints highest = broadcast(-1), tied{}, nearest{};
    for (Index i = 0; i < job.node_count; ++i) {
      const float* weights = job.weights + job.nodes[i] * attributes;
      Floats total{};
      Ints degree{}, terms = broadcast<std::int32_t>(complete ? attributes : 0);
      for (Index attribute = 0; attribute < attributes; ++attribute) {
        const Floats gaps = gaps_at(rows, weights, attribute);
        total += complete ? gaps : max(gaps, Floats{});
        degree = gaps <= reach ? degree + 1 : degree;
        if constexpr (!complete) terms = gaps >= 0 ? terms + 1 : terms;
      }
      const Floats gap = min(total / to_floats(terms), none);
      const Ints higher = degree > highest, equal = degree == highest;
      const Ints nearer = job.by_degree ? higher | (equal & (gap < smallest)) : gap < smallest;
      smallest = nearer ? gap : smallest;
      nearest = nearer ? broadcast(job.nodes[i]) : nearest;
      tied = higher ? broadcast(1) : tied - equal;
      highest = max(highest, degree);
    }
    for (int lane = 0; lane < min<Index>(width, job.rows.count - first); ++lane) {
      closest[(first + lane) * step] = {highest[lane], tied[lane], nearest[lane], smallest[lane]};
    }
  }
}

void compare(const Comparison& job, Closest* closest, Index step) {
  (job.complete ? compare_rows<true> : compare_rows<false>)(job, closest, step);
}

unsigned overlaps(const float* lows, const float* highs, Index attributes, const float* low,
                  const float* high) {
  unsigned bits = 0;
  for (Index lane = 0; lane < point_block; lane += width) {
    Floats below{}, above{};
    for (Index attribute = 0; attribute < attributes; ++attribute) {
      below = max(low[attribute] - load(highs + attribute * point_block + lane), below);
      above = max(load(lows + attribute * point_block + lane) - high[attribute], above);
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
