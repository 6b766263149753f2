#include "simd/online.hpp"

#include <utility>

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<double>;
constexpr int line_vectors = line_length / width;
constexpr double infinity = __builtin_inf();

// Lane i is a[i] + a[i + Step] where bit `Step` of i is clear, and else b[i - Step] + b[i].
template <int Step, int... Lane>
inline Doubles add_pairs(Doubles a, Doubles b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (Lane & Step ? Lane + width : Lane)...) +
         __builtin_shufflevector(a, b, (Lane & Step ? Lane - Step + width : Lane + Step)...);
}

// A sum over features is kept as one partial sum per place in the line, and these are added up in
// pairs of neighbours. That order does not depend on how many of them fit in a vector.
//
// Turns the partial sums of `width` nodes, a line each, into one vector of their totals.
template <int Vectors = line_vectors, int Nodes = width>
inline Doubles add_lines(const Doubles* partial) {
  if constexpr (Vectors > 1) {
    return add_lines<Vectors / 2>(partial) + add_lines<Vectors / 2>(partial + Vectors / 2);
  } else if constexpr (Nodes > 1) {
    return add_pairs<Nodes / 2>(add_lines<1, Nodes / 2>(partial),
                                add_lines<1, Nodes / 2>(partial + Nodes / 2 * line_vectors),
                                std::make_integer_sequence<int, width>{});
  } else {
    return partial[0];
  }
}

// Calls body<Missing, Length>(). Short rows get loops of a fixed length, and 0 stands for any
// other.
template <class Body>
inline void specialize(const RowAndNodes& job, Body body) {
  if (job.missing) return body.template operator()<true, 0>();
  if (job.length == line_length) return body.template operator()<false, line_length>();
  if (job.length == 2 * line_length) return body.template operator()<false, 2 * line_length>();
  body.template operator()<false, 0>();
}

template <bool Missing>
inline Doubles gap(Doubles row, Doubles node) {
  if constexpr (Missing) return row == row ? row - node : Doubles{};
  return row - node;
}

// The partial sums of `Count` nodes, side by side so that they share each load of the row.
template <bool Missing, int Count>
inline void add_squares(const double* row, const double* nodes, Index length, Doubles* sums) {
  const auto square = [&](Index f, int i) {
    const Index at = f + i % line_vectors * width;
    const Doubles step = gap<Missing>(load(row + at), load(nodes + i / line_vectors * length + at));
    return step * step;
  };
  for (int i = 0; i < Count * line_vectors; ++i) sums[i] = square(0, i);
  for (Index f = line_length; f < length; f += line_length) {
    for (int i = 0; i < Count * line_vectors; ++i) sums[i] += square(f, i);
  }
}

void distances(const RowAndNodes& shared, double* squares) {
  specialize(shared, [job = shared, squares]<bool Missing, Index Length>() {
    const Index length = Length ? Length : job.length;
    Index node = 0;
    for (; node + width <= job.node_count; node += width) {
      Doubles partial[line_length];
      add_squares<Missing, width>(job.row, job.nodes + node * length, length, partial);
      store(squares + node, add_lines(partial));
    }
    for (; node < job.node_count || node % line_length != 0; node += width) {
      Doubles partial[line_length];
      for (int n = 0; n < width; ++n) {
        Doubles sums[line_vectors];
        for (Doubles& sum : sums) sum = broadcast(infinity);
        if (node + n < job.node_count)
          add_squares<Missing, 1>(job.row, job.nodes + (node + n) * length, length, sums);
        for (int v = 0; v < line_vectors; ++v) partial[n * line_vectors + v] = sums[v];
      }
      store(squares + node, add_lines(partial));
    }
  });
}

Index first_minimum(const double* values, Index count) {
  Doubles least = broadcast(infinity);
  Longs places{};
  for (Index i = 0; i < count; i += width) {
    // Comparing after the minimum keeps the comparison out of the chain from step to step.
    const Doubles lowered = min(load(values + i), least);
    places = lowered < least ? broadcast<std::int64_t>(i) : places;
    least = lowered;
  }
  const auto lesser = [](auto a, auto b) { return min(a, b); };
  for (int lane = 0; lane < width; ++lane) places[lane] += lane;
  return fold<std::int64_t>(least == fold<double>(least, lesser) ? places : count, lesser);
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

void pull(const RowAndNodes& shared, const double* shares, bool unit) {
  specialize(shared, [job = shared, shares, unit]<bool Missing, Index Length>() {
    const Index length = Length ? Length : job.length;
    constexpr Index chunk = 128;
    for (Index first = 0; first < job.node_count; first += chunk) {
      // Listing the nodes that move costs less than a branch on each, which would often be wrong.
      Index moving[chunk], count = 0;
      for (Index n = first; n < min(first + chunk, job.node_count); ++n) {
        moving[count] = n;
        count += shares[n] != 0;
      }
      for (Index i = 0; i < count; ++i) {
        double* node = job.nodes + moving[i] * length;
        const double share = shares[moving[i]];
        for (Index f = 0; f < length; f += width) {
          const Doubles weights = load(node + f);
          store(node + f, weights + share * gap<Missing>(load(job.row + f), weights));
        }
      }
      for (Index i = 0; unit && i < count; ++i)
        scale_to_unit(job.nodes + moving[i] * length, length);
    }
  });
}

void follow_moves(const Moves& shared) {
  const Moves job = shared;  // a local copy cannot alias the stores
  sweep<width>(job.node_count, [&]<int L>(Index n) {
    using V = Vector<double, L>;
    V pull = load<L>(job.shares + n), keep = 1 - pull,
      shift = -pull * keep * load<L>(job.squares + n);
    if (job.unit) {
      // A moved node has the squared length 1 + shift, and |y - w|^2 = 2 - 2 y.w once it is scaled.
      V scale = max(1 + shift, V{} + 1e-12);
      for (int lane = 0; lane < L; ++lane) scale[lane] = __builtin_sqrt(scale[lane]);
      scale = 1 / scale;
      keep *= scale, pull *= scale, shift = 2 - 2 * scale;
    }
    for (Index i = 0; i < job.later_rows; ++i) {
      double* squares = job.squares + (i + 1) * job.row_step + n;
      store(squares, keep * load<L>(squares) + (pull * job.between[i] + shift));
    }
  });
}

}  // namespace

template <>
OnlineKernels kernels_for<OnlineKernels, target>() {
  return {distances, first_minimum, pull, scale_to_unit, follow_moves};
}

}  // namespace somics::simd
