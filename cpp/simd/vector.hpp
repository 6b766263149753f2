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

}  // namespace
}  // namespace somics::simd
