#include "stats/rowwise.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "core/random.hpp"

namespace somics::stats {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

template <class Visit>
void for_each_row(const Rows& rows, Team& team, Visit visit) {
  team.for_ranges(rows.count, rows_per_task(rows.features), [&](Index begin, Index end, int) {
    const auto visit_batch = [&](const simd::Batch& batch, Index first, bool) {
      for (Index i = 0; i < batch.rows; ++i) visit(first + i, batch.values + i * batch.stride);
    };
    for_batches(rows, {begin, end - begin, 0, rows.features}, visit_batch, {.padding = missing});
  });
}

}  // namespace

Matrix<double> unit_scaling(const Rows& rows, bool centre, Team& team) {
  const auto moments_of = simd::kernels<simd::RowKernels>().moments;
  Matrix<double> scaling(rows.count, 2);
  for_each_row(rows, team, [&](Index i, const double* row) {
    double offset = 0;
    if (centre) {
      // Measured from one of its own values, a constant row has exactly that value as its mean.
      const double* observed =
          std::find_if(row, row + rows.features - 1, [](double x) { return !std::isnan(x); });
      const auto about_observed = moments_of(row, rows.features, *observed);
      offset = *observed + about_observed.sum / about_observed.count;
    }
    const auto [count, sum, squares] = moments_of(row, rows.features, offset);
    scaling(i, 0) = offset;
    scaling(i, 1) = squares > 0 ? std::sqrt(count / rows.features) / std::sqrt(squares) : missing;
  });
  return scaling;
}

std::vector<std::uint64_t> row_hashes(const Rows& rows, std::uint64_t seed, Team& team) {
  std::vector<std::uint64_t> keys(rows.features), hashes(rows.count);
  Random random(seed);
  for (auto& key : keys) key = random.bits();
  for_each_row(rows, team, [&](Index i, const double* row) {
    std::uint64_t hash = 0;
    for (Index j = 0; j < rows.features; ++j) {
      // All NaNs hash alike, as the largest number. So do both zeros.
      const double value = std::min(std::numeric_limits<double>::max(), row[j]) + 0.0;
      const __uint128_t product =
          __uint128_t{std::bit_cast<std::uint64_t>(value) ^ keys[j]} * 0x9e3779b97f4a7c15;
      hash += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }
    hashes[i] = mix_bits(hash);
  });
  return hashes;
}

}  // namespace somics::stats
