#include "simd/narrow.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<float>;
constexpr int block_rows = 2 * width;

void narrow(const float* block, Index words, const float* norms, std::int32_t* rows, float* units) {
  for (int lane = 0; lane < block_rows; ++lane) {
    units[lane] = __builtin_sqrtf(norms[lane] + 1e-30f) / narrow_length;
  }
  for (int lane = 0; lane < block_rows; lane += width) {
    const Floats factor = 1 / load(units + lane);
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    const auto rounded = [&](Index j) {
      const Floats value = load(block + j * block_rows + lane) * factor + 0x1.8p23f;
      return reinterpret_cast<Vector<std::uint32_t>>(value);
    };
    for (Index j = 0; j < words; ++j) {
      store(rows + j * block_rows + lane, (rounded(2 * j) & 0xffff) | rounded(2 * j + 1) << 16);
    }
  }
}

template <int Group>
void score_from(const NarrowScoring& shared, Index node, float* scores, float* best) {
  const NarrowScoring job = shared;  // a local copy cannot alias the stores
  Floats least[2] = {load(best), load(best + width)};
  for (; node + Group <= job.node_count; node += Group) {
    Ints totals[Group][2] = {};
    const std::int32_t* nodes = job.nodes.words + node * job.words;
    for (Index j = 0; j < job.words; ++j) {
      const std::int32_t* rows = job.rows.words + j * block_rows;
      const Ints low = load(rows), high = load(rows + width);
      for (int k = 0; k < Group; ++k) {
        const Ints weights = broadcast(nodes[k * job.words + j]);
        totals[k][0] += multiply_pairs(low, weights);
        totals[k][1] += multiply_pairs(high, weights);
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < Group; ++k) {
      for (int v = 0; v < 2; ++v) {
        const Floats unit = load(job.rows.units + v * width) * job.nodes.units[node + k];
        const Floats score = multiply_add(__builtin_convertvector(totals[k][v], Floats), unit,
                                          broadcast(job.bias[node + k]));
        store(scores + (node + k) * block_rows + v * width, score);
        least[v] = min(score + job.slack[node + k], least[v]);
      }
    }
  }
  for (int v = 0; v < 2; ++v) store(best + v * width, least[v]);
  if constexpr (Group > 1) {
    if (node < job.node_count) score_from<Group / 2>(job, node, scores, best);
  }
}

void score(const NarrowScoring& job, float* scores, float* best) {
  score_from<target == Target::avx512 ? 8 : 4>(job, 0, scores, best);
}

}  // namespace

template <>
NarrowKernels kernels_for<NarrowKernels, target>() {
  return {multiplies_pairs, narrow, score};
}

}  // namespace somics::simd
