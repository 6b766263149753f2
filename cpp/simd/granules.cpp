#include "simd/granules.hpp"

#include "simd/vector.hpp"

namespace somics::simd {
namespace {

// Calls body<Lanes>(first feature, positions) along the strip.
template <class Body>
inline void for_positions(Strip strip, Body body) {
  sweep<lanes<double>>(strip.count, [&]<int L>(Index f) {
    const auto gap = load<L>(strip.values + f) - load<L>(strip.low + f);
    body.template operator()<L>(f, gap * load<L>(strip.inverse_range + f));
  });
}

template <class V>
inline V where_observed(V position, V value) {
  return position == position ? value : V{};
}

void add_moments(Strip strip, double* sizes, double* sums, double* squares) {
  for_positions(strip, [=]<int L>(Index f, auto a) {
    store(sizes + f, load<L>(sizes + f) + where_observed(a, decltype(a){} + 1));
    store(sums + f, load<L>(sums + f) + where_observed(a, a));
    store(squares + f, load<L>(squares + f) + where_observed(a, a * a));
  });
}

void score(Strip strip, const double* means, const double* precisions, double* squares,
           double* counted) {
  for_positions(strip, [=]<int L>(Index f, auto a) {
    const decltype(a) zero{}, gap = a - load<L>(means + f), precision = load<L>(precisions + f);
    store(squares + f, where_observed(a, gap * gap * precision));
    store(counted + f, where_observed(a, precision > 0 ? zero + 1 : zero));
  });
}

void track_extremes(Strip strip, double membership, double* least, double* greatest,
                    double* highest) {
  for_positions(strip, [=]<int L>(Index f, auto a) {
    store(least + f, min(membership - a, load<L>(least + f)));
    store(greatest + f, max(membership + a, load<L>(greatest + f)));
    store(highest + f, max(a, load<L>(highest + f)));
  });
}

void add_order_approximations(Strip strip, const double* least, const double* greatest,
                              double* lower, double* upper) {
  for_positions(strip, [=]<int L>(Index f, auto a) {
    const decltype(a) zero{};
    store(lower + f,
          load<L>(lower + f) + where_observed(a, min(a + 1 + load<L>(least + f), zero + 1)));
    store(upper + f, load<L>(upper + f) + max(load<L>(greatest + f) - 1 - a, zero));
  });
}

}  // namespace

template <>
GranuleKernels kernels_for<GranuleKernels, target>() {
  return {add_moments, score, track_extremes, add_order_approximations};
}

}  // namespace somics::simd
