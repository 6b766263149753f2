// Random numbers that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "core/matrix.hpp"

namespace somics {

// The SplitMix64 finaliser: each input bit affects each output bit.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  // Give each parallel task its own stream, so that the thread count cannot change its draws.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix_bits(mix_bits(seed) + stream)) {}

  std::uint64_t bits() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }

  // Uniform in [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  // Uniform in [0, count).
  Index below(Index count) { return static_cast<Index>((__uint128_t{bits()} * count) >> 64); }

  template <class T>
  void shuffle(std::span<T> items) {
    for (Index left = std::ssize(items); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace somics
