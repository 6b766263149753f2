// A sum of float64 values with no rounding at all, and so the same in any order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace somics::stats {

struct ExactSum {
  // The sum is that of digits[k] * 2^(32 k - 1074). A digit has room for 2^43 terms.
  std::array<__uint128_t, 64> digits{};

  // Adds the values that are above 0, each times its weight if there are `weights`.
  void add(std::span<const double> values, const double* weights = nullptr) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = weights ? values[i] * weights[i] : values[i];
      if (!(value > 0)) continue;
      // value = significand * 2^(shift - 1074), for subnormal numbers too.
      const auto bits = std::bit_cast<std::uint64_t>(value);
      const std::uint64_t shift = std::max<std::uint64_t>(bits >> 52, 1) - 1;
      digits[shift / 32] += __uint128_t{bits - (shift << 52)} * (std::uint64_t{1} << shift % 32);
    }
  }

  void add(const ExactSum& other) {
    for (std::size_t k = 0; k < digits.size(); ++k) digits[k] += other.digits[k];
  }
};

}  // namespace somics::stats
