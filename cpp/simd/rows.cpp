#include "simd/rows.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

constexpr int width = lanes<double>;
constexpr auto plus = [](auto a, auto b) { return a + b; };

// Adding 1.5 * 2^52 leaves the nearest integer in the low bits. AVX2 has no such conversion.
constexpr double rounder = 0x1.8p52;
constexpr std::uint64_t rounder_bits = 0x4338000000000000;

template <int Lanes>
Vector<std::uint64_t, Lanes> biased_integers(Vector<double, Lanes> values) {
  return reinterpret_cast<Vector<std::uint64_t, Lanes>>(values + rounder);
}

template <int Lanes>
void add_integers(std::int64_t* sums, Vector<std::uint64_t, Lanes> terms) {
  store(sums, load<Lanes>(sums) + reinterpret_cast<Vector<std::int64_t, Lanes>>(terms));
}

template <class T, bool Scaled>
ValuesFound read_as(const Rows& table, const Window& shared, double* out, Index stride) {
  const Rows rows = table;  // local copies cannot alias the stores
  const Window window = shared;
  const Index features = window.features;
  // Bytes to prefetch ahead: the next slice of a row, or the next page of consecutive rows.
  const Index ahead = features < rows.features ? features * sizeof(T) : window.picks ? 0 : 4096;
  Doubles largest{}, total{};  // the total is NaN as soon as one value is
  for (Index i = 0; i < window.count; ++i, out += stride) {
    const Index row = window.picks ? window.picks[window.first_row + i] : window.first_row + i;
    const T* from = static_cast<const T*>(rows.values) + row * rows.features + window.first_feature;
    const double offset = Scaled ? rows.scaling[2 * row] : 0;
    const double scale = Scaled ? rows.scaling[2 * row + 1] : 1;
    const auto copy = [&]<int L>(Index j) {
      __builtin_prefetch(
          reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from + j) + ahead));
      auto value = to_doubles<L>(from + j);
      if (Scaled) value = (value - offset) * scale;
      store(out + j, value);
      return value;
    };
    Doubles row_largest{}, row_total{};
    const auto include = [&](Doubles value) {
      row_largest = max(max(value, -value), row_largest);
      row_total += value;
    };
    if (features < width) {
      for (Index j = 0; j < features; ++j) include(broadcast(copy.template operator()<1>(j)[0]));
    } else {
      // The last vector may overlap the one before.
      for (Index j = 0; j + width < features; j += width)
        include(copy.template operator()<width>(j));
      include(copy.template operator()<width>(features - width));
    }
    largest = max(row_largest, largest);
    total += row_total;
  }
  return {fold<double>(largest, [](auto a, auto b) { return max(a, b); }),
          __builtin_isnan(fold<double>(total, plus)) != 0};
}

ValuesFound read(const Rows& rows, const Window& window, double* out, Index stride) {
  const auto plain = rows.single_precision ? read_as<float, false> : read_as<double, false>;
  const auto scaled = rows.single_precision ? read_as<float, true> : read_as<double, true>;
  return (rows.scaling ? scaled : plain)(rows, window, out, stride);
}

// Each rank keeps the greater of two magnitudes, and hands the other down unless they are equal.
template <int L, int Ranks>
void enter_magnitudes(const Batch& batch, Index j, double* largest, Index stride) {
  const Vector<double, L> zero{};
  Vector<double, L> held[Ranks];
  for (int rank = 0; rank < Ranks; ++rank) held[rank] = load<L>(largest + rank * stride + j);
  for (Index i = 0; i < batch.rows; ++i) {
    double* at = batch.values + i * batch.stride + j;
    auto size = max(max(load<L>(at), -load<L>(at)), zero);  // 0 where missing
    for (auto& kept : held) {
      const auto lesser = size == kept ? zero : min(size, kept);
      kept = max(size, kept);
      size = lesser;
    }
    store(at, size);
  }
  for (int rank = 0; rank < Ranks; ++rank) store(largest + rank * stride + j, held[rank]);
}

void widen(const Batch& shared, double* low, double* high, MatrixView<double> held) {
  const Batch batch = shared;
  double* const largest = held.data;
  const Index ranks = held.rows, stride = held.columns;
  sweep<width>(batch.features, [&]<int L>(Index j) {
    auto lowest = Vector<double, L>{} + __builtin_inf(), highest = -lowest;
    for (Index i = 0; i < batch.rows; ++i) {
      const auto value = load<L>(batch.values + i * batch.stride + j);
      lowest = min(value, lowest);
      highest = max(value, highest);
    }
    store(low + j, min(lowest, load<L>(low + j)));
    store(high + j, max(highest, load<L>(high + j)));
    const auto excess = max(highest, -lowest) - load<L>(largest + (ranks - 1) * stride + j);
    if (fold<double, L>(excess, [](auto a, auto b) { return max(a, b); }) <= 0) return;
    Index rank = 0;
    for (; rank + 3 <= ranks; rank += 3)
      enter_magnitudes<L, 3>(batch, j, largest + rank * stride, stride);
    for (; rank < ranks; ++rank) enter_magnitudes<L, 1>(batch, j, largest + rank * stride, stride);
  });
}

void add_hashes(const Batch& shared, const std::uint64_t* keys, std::uint64_t* hashes) {
  const Batch batch = shared;
  sweep<width>(batch.features, [&]<int L>(Index j) {
    const auto key = load<L>(keys + j);
    for (Index i = 0; i < batch.rows; ++i) {
      double* at = batch.values + i * batch.stride + j;
      // All NaNs hash alike, as the largest number. So do both zeros.
      const auto value = min(load<L>(at), Vector<double, L>{} + __DBL_MAX__) + 0.0;
      store(at, reinterpret_cast<Vector<std::uint64_t, L>>(value) ^ key);
    }
  });
  for (Index i = 0; i < batch.rows; ++i) {
    std::uint64_t hash = hashes[i];
#pragma GCC unroll 4
    for (Index j = 0; j < batch.features; ++j) {
      const auto bits = __builtin_bit_cast(std::uint64_t, batch.values[i * batch.stride + j]);
      const __uint128_t product = __uint128_t{bits} * 0x9e3779b97f4a7c15;
      hash += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }
    hashes[i] = hash;
  }
}

template <class V>
V standardized(V value, V center, V scale) {
  const V offset = value - center;
  return offset == offset ? offset * scale : 0.0;
}

void standardize(const Batch& shared, const double* center, const double* scale) {
  const Batch batch = shared;  // a local copy cannot alias the stores
  sweep<width>(batch.features, [&]<int L>(Index j) {
    const auto shift = load<L>(center + j), factor = load<L>(scale + j);
    for (Index i = 0; i < batch.rows; ++i) {
      double* at = batch.values + i * batch.stride + j;
      store(at, standardized(load<L>(at), shift, factor));
    }
  });
}

template <bool Weighted>
void add_rounded_as(const Batch& shared, const double* center, const double* scale,
                    const std::int32_t* targets, bool squared, std::int64_t* sums,
                    Index sums_stride) {
  const Batch batch = shared;
  for (Index i = 0; i < batch.rows; ++i) {
    const double weight = Weighted ? batch.weights[i] : 1;
    if (targets[i] < 0 || weight == 0) continue;  // such a row may lie outside the fixed point
    const double* row = batch.values + i * batch.stride;
    std::int64_t* sum = sums + targets[i] * sums_stride;
    sweep<width>(batch.features, [&]<int L>(Index j) {
      const auto value = standardized(load<L>(row + j), load<L>(center + j), load<L>(scale + j));
      const auto term = squared ? value * value : value;
      add_integers<L>(sum + j, biased_integers<L>(Weighted ? term * weight : term) - rounder_bits);
    });
  }
}

void add_rounded(const Batch& batch, const double* center, const double* scale,
                 const std::int32_t* targets, bool squared, std::int64_t* sums, Index sums_stride) {
  const auto add = batch.weights ? add_rounded_as<true> : add_rounded_as<false>;
  add(batch, center, scale, targets, squared, sums, sums_stride);
}

void count_observed(const Batch& shared, const std::int32_t* targets, std::int64_t* counts,
                    Index counts_stride) {
  const Batch batch = shared;
  for (Index i = 0; i < batch.rows; ++i) {
    if (targets[i] < 0) continue;
    const double* row = batch.values + i * batch.stride;
    std::int64_t* count = counts + targets[i] * counts_stride;
    const std::uint64_t weight = batch.weights ? batch.weights[i] : 1;
    sweep<width>(batch.features, [&]<int L>(Index j) {
      const auto value = load<L>(row + j);
      add_integers<L>(count + j,
                      reinterpret_cast<Vector<std::uint64_t, L>>(value == value) & weight);
    });
  }
}

void add_rounded_products(const Batch& batch, std::int64_t* sums) {
  constexpr int tile = 8;
  for (Index j = 0; j < batch.features; j += width) {
    for (Index i = j / tile * tile; i < batch.features; i += tile) {
      Vector<std::uint64_t> totals[tile] = {};
      for (Index r = 0; r < batch.rows; ++r) {
        const double* row = batch.values + r * batch.stride;
        const Doubles right = load(row + j);
        for (int t = 0; t < tile; ++t) totals[t] += biased_integers<width>(row[i + t] * right);
      }
      for (int t = 0; t < tile; ++t) {
        add_integers<width>(sums + (i + t) * batch.stride + j,
                            totals[t] - batch.rows * rounder_bits);
      }
    }
  }
}

// Eight running totals, whatever the vector width: term j goes to total j % 8.
struct Totals {
  static constexpr int parts = 8 / width;
  Doubles part[parts] = {};

  template <class Terms>
  Totals& add(Index count, Terms terms) {
    for (Index j = 0; j < count; j += 8) {
      for (int k = 0; k < parts; ++k) part[k] += terms(j + k * width);
    }
    return *this;
  }

  Totals& add_squared_differences(const double* row, const double* node, Index count) {
    return add(count, [&](Index j) {
      const Doubles difference = load(row + j) - load(node + j);
      return max(difference * difference, Doubles{});  // a missing value adds 0
    });
  }

  double sum() {
    for (int half = parts / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) part[k] += part[k + half];
    }
    return fold<double>(part[0], plus);
  }
};

RowMoments moments(const double* row, Index features, double offset) {
  const auto sum = [&](auto term) {
    const auto observed = [&](Index j) {
      const Doubles value = load(row + j) - offset;
      return value == value ? term(value) : 0.0;
    };
    return Totals{}.add(features, observed).sum();
  };
  return {sum([](Doubles) { return broadcast(1.0); }), sum([](Doubles value) { return value; }),
          sum([](Doubles value) { return value * value; })};
}

void squared_distances(const Batch& shared, const double* nodes, const std::int32_t* row_of,
                       const std::int32_t* node_of, Index pairs, double* out) {
  const Batch batch = shared;
  for (Index k = 0; k < pairs; ++k) {
    const double* row = batch.values + row_of[k] * batch.stride;
    const double* node = nodes + node_of[k] * batch.stride;
    out[k] = Totals{}.add_squared_differences(row, node, batch.features).sum();
  }
}

void continue_distances(const Batch& shared, const Batch& nodes, double* state, double* out) {
  const Batch batch = shared;
  for (Index i = 0; i < batch.rows; ++i) {
    for (Index node = 0; node < nodes.rows; ++node, state += 8) {
      Totals totals;
      __builtin_memcpy(totals.part, state, sizeof totals.part);
      totals.add_squared_differences(batch.values + i * batch.stride,
                                     nodes.values + node * nodes.stride, batch.features);
      __builtin_memcpy(state, totals.part, sizeof totals.part);
      if (out) *out++ = totals.sum();
    }
  }
}

}  // namespace

template <>
RowKernels kernels_for<RowKernels, target>() {
  return {read,
          widen,
          add_hashes,
          standardize,
          add_rounded,
          count_observed,
          add_rounded_products,
          moments,
          squared_distances,
          continue_distances};
}

}  // namespace somics::simd
