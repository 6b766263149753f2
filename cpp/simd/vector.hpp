// Vectors as wide as the instruction set being built, on the vector extensions of GCC and Clang.
// This is the only file that names an instruction set.
//
// Only simd/*.cpp include it. They keep all their code in an unnamed namespace, and call no inline
// function from elsewhere (no Eigen, no containers, no std::min): the linker keeps one copy of such
// a function, and that could be the AVX copy. .ci/run checks the object files for this.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "core/dispatch.hpp"
#include "core/matrix.hpp"

namespace somics::simd {
namespace {

constexpr Target target = Target::SOMICS_TARGET;
constexpr int vector_bytes = target == Target::avx512 ? 64 : target == Target::avx2 ? 32 : 16;

template <class T>
constexpr int lanes = vector_bytes / sizeof(T);

template <class T, int Lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <class T, int Lanes = lanes<T>>
using Vector = typename VectorOf<T, Lanes>::type;

using Floats = Vector<float>;
using Doubles = Vector<double>;
using Ints = Vector<std::int32_t>;   // also the result of comparing Floats
using Longs = Vector<std::int64_t>;  // also the result of comparing Doubles

template <int Lanes, class T>
inline Vector<T, Lanes> load(const T* from) {
  Vector<T, Lanes> vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class T>
inline Vector<T> load(const T* from) {
  return load<lanes<T>>(from);
}

template <int Lanes, class T>
inline Vector<double, Lanes> to_doubles(const T* from) {
  // GCC 12 splits __builtin_convertvector in two here, but finds the one instruction for a loop.
  Vector<double, Lanes> vector{};
  for (int lane = 0; lane < Lanes; ++lane) vector[lane] = from[lane];
  return vector;
}

template <class T, class V>
inline void store(T* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

template <class T>
inline Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

// For scalars and vectors alike. If either is NaN, the result is b.
template <class V>
inline V min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
inline V max(V a, V b) {
  return a > b ? a : b;
}

// Covers [0, count) with body<Lanes>(first): whole vectors, then ever narrower ones.
template <int Lanes, class Body>
inline void sweep(Index count, Body&& body, Index first = 0) {
  for (; first + Lanes <= count; first += Lanes) body.template operator()<Lanes>(first);
  if constexpr (Lanes > 1) {
    if (first < count) sweep<Lanes / 2>(count, body, first);
  }
}

// Combines the lanes of a vector by halves: lane i with lane i + Lanes / 2, and so on.
template <class T, int Lanes = lanes<T>, class Combine>
inline T fold(Vector<T, Lanes> vector, Combine combine) {
  if constexpr (Lanes == 1) {
    return vector[0];
  } else {
    Vector<T, Lanes / 2> halves[2];
    __builtin_memcpy(halves, &vector, sizeof vector);
    return fold<T, Lanes / 2>(combine(halves[0], halves[1]), combine);
  }
}

// a * b + c, fused where the CPU can. Its last bit depends on the instruction set, so it serves
// only bounds and screens, never a value that is stored or that decides a winner.
inline Floats multiply_add(Floats a, Floats b, Floats c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#else
  return a * b + c;
#endif
}

#if defined(__x86_64__)
constexpr bool multiplies_pairs = true;
#else
constexpr bool multiplies_pairs = false;
#endif

// Each lane holds two int16 values: a.low * b.low + a.high * b.high.
inline Ints multiply_pairs(Ints a, Ints b) {
#if defined(__AVX512F__)
  return Ints(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(__x86_64__)
  return Ints(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
  return (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
#endif
}

// Bit i is set where lane i of a comparison holds.
inline unsigned lane_bits(Ints mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask));
#elif defined(__AVX2__)
  return _mm256_movemask_ps(reinterpret_cast<__m256>(mask));
#elif defined(__x86_64__)
  return _mm_movemask_ps(reinterpret_cast<__m128>(mask));
#else
  mask &= Ints{1, 2, 4, 8};
  return mask[0] | mask[1] | mask[2] | mask[3];
#endif
}

// The same for a <= b, which GCC would otherwise move out of a mask register and back.
inline unsigned lanes_at_most(Floats a, Floats b) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#else
  return lane_bits(a <= b);
#endif
}

}  // namespace
}  // namespace somics::simd
