#include "simd/online.hpp"

#include <utility>

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<double>;
constexpr int line_vectors = line_length / width;
constexpr double infinity = __builtin_inf();

// A sum over features is kept as one partial sum per place in the line, and these are added up in
// pairs of neighbours. That order does not depend on how many of them fit in a vector.
template <int... Lane>
inline Doubles add_pairs(Doubles a, Doubles b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (2 * Lane)...) +
         __builtin_shufflevector(a, b, (2 * Lane + 1)...);
}

// Turns the partial sums of `width` nodes into one vector of their totals.
template <int Count = line_length>
inline Doubles add_lines(const Doubles* partial) {
  if constexpr (Count == 1) {
    return partial[0];
  } else {
    return add_pairs(add_lines<Count / 2>(partial), add_lines<Count / 2>(partial + Count / 2),
                     std::make_integer_sequence<int, width>{});
  }
}

template <bool Missing>
inline Doubles gap(Doubles row, Doubles node) {
  if constexpr (Missing) return row == row ? row - node : Doubles{};
  return row - node;
}

// The partial sums of `Count` nodes, side by side so that they share each load of the row.
template <bool Missing, int Count>
inline void add_squares(const Encounter& e, Index first, Doubles* partial) {
  const double* nodes = e.nodes + first * e.length;
  Doubles sums[Count * line_vectors] = {};
  for (Index f = 0; f < e.length; f += line_length) {
    for (int v = 0; v < line_vectors; ++v) {
      const Doubles row = load(e.row + f + v * width);
      for (int n = 0; n < Count; ++n) {
        const Doubles step = gap<Missing>(row, load(nodes + n * e.length + f + v * width));
        sums[n * line_vectors + v] += step * step;
      }
    }
  }
  for (int i = 0; i < Count * line_vectors; ++i) partial[i] = sums[i];
}

template <bool Missing>
void distances_of(const Encounter& encounter, double* squares) {
  const Encounter e = encounter;  // a copy cannot be changed by the stores
  Index node = 0;
  for (; node + width <= e.node_count; node += width) {
    Doubles partial[line_length];
    add_squares<Missing, width>(e, node, partial);
    store(squares + node, add_lines(partial));
  }
  for (; node < e.node_count || node % line_length != 0; node += width) {
    Doubles partial[line_length];
    for (Doubles& sums : partial) sums = broadcast(infinity);
    const Index left = min<Index>(width, e.node_count - node);
    Index n = 0;
    for (; n + 2 <= left; n += 2) add_squares<Missing, 2>(e, node + n, partial + n * line_vectors);
    if (n < left) add_squares<Missing, 1>(e, node + n, partial + n * line_vectors);
    store(squares + node, add_lines(partial));
  }
}

void distances(const Encounter& e, double* squares) {
  e.missing ? distances_of<true>(e, squares) : distances_of<false>(e, squares);
}

Index first_minimum(const double* values, Index count) {
  Doubles least = broadcast(infinity);
  Longs places{};
  for (Index i = 0; i < count; i += width) {
    const Doubles next = load(values + i);
    places = next < least ? broadcast<std::int64_t>(i) : places;
    least = min(next, least);
  }
  double smallest = least[0];
  for (int lane = 1; lane < width; ++lane) smallest = min<double>(least[lane], smallest);
  places = least == smallest ? places : broadcast<std::int64_t>(count);
  Index place = count;
  for (int lane = 0; lane < width; ++lane) place = min<Index>(places[lane] + lane, place);
  return place;
}

void scale_to_unit(double* node, Index length) {
  Doubles partial[line_length] = {};
  for (Index f = 0; f < length; f += line_length) {
    for (int v = 0; v < line_vectors; ++v) {
      partial[v] += load(node + f + v * width) * load(node + f + v * width);
    }
  }
  const double square = add_lines(partial)[0], unit = square > 0 ? 1 / __builtin_sqrt(square) : 0;
  for (Index f = 0; f < length; f += width) store(node + f, load(node + f) * unit);
}

template <bool Missing>
void pull_of(const Encounter e, const double* shares, bool unit) {
  for (Index n = 0; n < e.node_count; ++n) {
    const double share = shares[n];
    if (share == 0) continue;
    double* node = e.nodes + n * e.length;
    for (Index f = 0; f < e.length; f += width) {
      const Doubles weights = load(node + f);
      store(node + f, weights + share * gap<Missing>(load(e.row + f), weights));
    }
    if (unit) scale_to_unit(node, e.length);
  }
}

void pull(const Encounter& e, const double* shares, bool unit) {
  e.missing ? pull_of<true>(e, shares, unit) : pull_of<false>(e, shares, unit);
}

void follow_moves(const Moves& moves) {
  const Moves m = moves;
  sweep<width>(m.node_count, [&]<int L>(Index n) {
    using V = Vector<double, L>;
    V pull = load<L>(m.shares + n), keep = 1 - pull, shift = -pull * keep * load<L>(m.squares + n);
    if (m.unit) {
      // A moved node has the squared length 1 + shift, and |y - w|^2 = 2 - 2 y.w once it is scaled.
      V scale = max(1 + shift, V{} + 1e-12);
      for (int lane = 0; lane < L; ++lane) scale[lane] = __builtin_sqrt(scale[lane]);
      scale = 1 / scale;
      keep *= scale, pull *= scale, shift = 2 - 2 * scale;
    }
    for (Index i = 0; i < m.later_rows; ++i) {
      double* squares = m.squares + (i + 1) * m.row_step + n;
      store(squares, keep * load<L>(squares) + (pull * m.between[i] + shift));
    }
  });
}

}  // namespace

template <>
OnlineKernels kernels_for<OnlineKernels, target>() {
  return {distances, first_minimum, pull, scale_to_unit, follow_moves};
}

}  // namespace somics::simd
