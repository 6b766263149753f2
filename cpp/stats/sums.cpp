#include "stats/sums.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/batches.hpp"
#include "core/dispatch.hpp"

namespace somics::stats {
namespace {

// Adds all the parts into the first.
Matrix<std::int64_t> merged(std::vector<Matrix<std::int64_t>>& parts, Team& team) {
  auto& total = parts.front().values;
  team.for_ranges(std::ssize(total), 1 << 16, [&](Index begin, Index end, int) {
    for (const auto& part : std::span(parts).subspan(1)) {
      for (Index k = begin; k < end; ++k) total[k] += part.values[k];
    }
  });
  return std::move(parts.front());
}

Index count_observed_rows(const simd::Batch& batch) {
  Index count = 0;
  for (Index i = 0; i < batch.rows; ++i) {
    const double* row = batch.values + i * batch.stride;
    count += std::any_of(row, row + batch.features, [](double x) { return !std::isnan(x); });
  }
  return count;
}

}  // namespace

Extent measure_extent(const Rows& rows, Team& team) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto widen = simd::kernels<simd::RowKernels>().widen;
  Extent total{std::vector(rows.features, infinity), std::vector(rows.features, -infinity)};
  std::vector<Extent> parts(team.size(), total);
  const Index grain = std::max<Index>(8, rows_per_task(rows.features));
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int worker) {
    Extent part = parts[worker];  // neighbours in `parts` share cache lines
    for_batches(rows, {begin, end - begin, 0, rows.features},
                [&](const simd::Batch& batch, Index, bool missing) {
                  widen(batch, part.low.data(), part.high.data());
                  part.observed_rows += missing ? count_observed_rows(batch) : batch.rows;
                  part.missing |= missing;
                });
    parts[worker] = std::move(part);
  });
  for (const Extent& part : parts) {
    for (Index j = 0; j < rows.features; ++j) {
      total.low[j] = std::min(total.low[j], part.low[j] + 0.0);  // adding 0 turns -0 into 0
      total.high[j] = std::max(total.high[j], part.high[j] + 0.0);
    }
    total.observed_rows += part.observed_rows;
    total.missing |= part.missing;
  }
  return total;
}

Matrix<std::int64_t> group_sums(const Rows& rows, FixedPoint fixed, const GroupOptions& options,
                                Team& team) {
  const auto kernels = simd::kernels<simd::RowKernels>();
  const Index features = rows.features;
  const Index width = features + (options.missing ? features : 1);

  // Threads split the rows, each with totals of its own, while those stay small beside the table.
  // Beyond that they split the features.
  const Index tasks = std::min<Index>(team.size(), ceil_div(rows.count * features, 1 << 16));
  const Index part_count = std::max<Index>(1, std::min(rows.count / (16 * options.groups), tasks));
  const Index slices_wanted = std::max<Index>(1, tasks / part_count);
  const Index slice = std::min<Index>(1024, round_up(ceil_div(features, slices_wanted), 16));
  const Index slices = ceil_div(features, slice);
  std::vector<Matrix<std::int64_t>> parts(part_count);
  team.for_each(part_count, [&](Index part, int) { parts[part] = {options.groups, width}; });

  team.for_each(part_count * slices, [&](Index task, int) {
    const Index part = task / slices, first = task % slices * slice;
    const Index begin = rows.count * part / part_count, end = rows.count * (part + 1) / part_count;
    std::int64_t* sums = parts[part].values.data() + first;
    std::vector<std::int32_t> group_zero;
    Index batches = 0;
    const auto add = [&](const simd::Batch& batch, Index first_row, bool) {
      if (++batches % 256 == 0) team.checkpoint();
      if (options.group_of.empty()) group_zero.resize(batch.rows);
      const auto* groups = group_zero.empty() ? &options.group_of[first_row] : group_zero.data();
      if (options.missing) {
        kernels.count_observed(batch, groups, sums + features, width);
      } else if (first == 0) {
        for (Index i = 0; i < batch.rows; ++i) {
          if (groups[i] >= 0) ++sums[groups[i] * width + features];
        }
      }
      kernels.standardize(batch, &fixed.centre[first], &fixed.scale[first]);
      kernels.add_rounded(batch, groups, options.squared, sums, width);
    };
    for_batches(rows, {begin, end - begin, first, std::min(slice, features - first)}, add);
  });
  return merged(parts, team);
}

Matrix<std::int64_t> product_sums(const Rows& rows, FixedPoint fixed, Team& team) {
  const auto kernels = simd::kernels<simd::RowKernels>();
  const Index padded = round_up(rows.features, simd::row_padding);
  const Index grain = std::max<Index>(256, (1 << 22) / (padded * padded));
  std::vector parts(team.size(), Matrix<std::int64_t>(padded, padded));
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int worker) {
    const auto add = [&](const simd::Batch& batch, Index, bool) {
      kernels.standardize(batch, fixed.centre.data(), fixed.scale.data());
      kernels.add_rounded_products(batch, parts[worker].values.data());
    };
    for_batches(rows, {begin, end - begin, 0, rows.features}, add, {.least_rows = 32});
  });
  const auto lower = merged(parts, team);
  Matrix<std::int64_t> sums(rows.features, rows.features);
  for (Index i = 0; i < rows.features; ++i) {
    for (Index j = 0; j <= i; ++j) sums(i, j) = sums(j, i) = lower(i, j);
  }
  return sums;
}

ExactSum exact_sum(std::span<const double> values, Team& team) {
  std::vector<ExactSum> parts(team.size());
  team.for_ranges(std::ssize(values), 1 << 16, [&](Index begin, Index end, int worker) {
    for (const double value : values.subspan(begin, end - begin)) {
      if (!(value > 0)) continue;
      // value = significand * 2^(shift - 1074), for subnormal numbers too.
      const auto bits = std::bit_cast<std::uint64_t>(value);
      const std::uint64_t shift = std::max<std::uint64_t>(bits >> 52, 1) - 1;
      parts[worker][shift / 32] += __uint128_t{bits - (shift << 52)} << (shift % 32);
    }
  });
  ExactSum total{};
  for (const ExactSum& part : parts) {
    for (std::size_t k = 0; k < total.size(); ++k) total[k] += part[k];
  }
  return total;
}

}  // namespace somics::stats
