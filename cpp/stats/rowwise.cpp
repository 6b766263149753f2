#include "stats/rowwise.hpp"

#include <cmath>
#include <limits>

#include "core/batches.hpp"
#include "core/dispatch.hpp"
#include "core/random.hpp"

namespace somics::stats {

Matrix<double> unit_scaling(const Rows& rows, bool center, Team& team) {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  const auto moments_of = simd::kernels<simd::RowKernels>().moments;
  Matrix<double> scaling(rows.count, 2);
  const auto scale_row = [&](Index i, const double* row) {
    double offset = 0;
    if (center) {
      // Measured from one of its own values, a constant row has exactly that value as its mean.
      const double* observed =
          std::find_if(row, row + rows.features - 1, [](double x) { return !std::isnan(x); });
      const auto about_observed = moments_of(row, rows.features, *observed);
      offset = *observed + about_observed.sum / about_observed.count;
    }
    const auto [count, sum, squares] = moments_of(row, rows.features, offset);
    scaling(i, 0) = offset;
    scaling(i, 1) = squares > 0 ? std::sqrt(count / rows.features) / std::sqrt(squares) : missing;
  };
  team.for_ranges(rows.count, rows_per_task(rows.features), [&](Index begin, Index end, int) {
    const auto visit = [&](const simd::Batch& batch, Index first_row, bool) {
      for (Index i = 0; i < batch.rows; ++i)
        scale_row(first_row + i, batch.values + i * batch.stride);
    };
    for_batches(rows, {begin, end - begin, 0, rows.features}, visit, {.padding = missing});
  });
  return scaling;
}

std::vector<std::uint64_t> row_hashes(const Rows& rows, std::uint64_t seed, Team& team) {
  constexpr Index slice = 1024;  // features at a time, so that their keys stay in the cache
  const auto add_hashes = simd::kernels<simd::RowKernels>().add_hashes;
  std::vector<std::uint64_t> keys(rows.features), hashes(rows.count);
  Random random(seed);
  for (auto& key : keys) key = random.bits();
  const Index grain = std::max<Index>(8, rows_per_task(rows.features));
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int) {
    for (Index first = 0; first < rows.features; first += slice) {
      for_batches(rows, {begin, end - begin, first, std::min(slice, rows.features - first)},
                  [&](const simd::Batch& batch, Index first_row, bool) {
                    add_hashes(batch, &keys[first], &hashes[first_row]);
                  });
    }
    for (Index row = begin; row < end; ++row) hashes[row] = mix_bits(hashes[row]);
  });
  return hashes;
}

}  // namespace somics::stats
