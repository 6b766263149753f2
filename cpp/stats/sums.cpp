#include "stats/sums.hpp"

#include <cmath>
#include <limits>
#include <numeric>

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

std::int64_t weight_of(const simd::Batch& batch, Index row) {
  return batch.weights ? static_cast<std::int64_t>(batch.weights[row]) : 1;
}

void widen(Extent& extent, const simd::Batch& batch, Index first_feature = 0) {
  auto& largest = extent.largest;
  simd::kernels<simd::RowKernels>().widen(
      batch, &extent.low[first_feature], &extent.high[first_feature],
      {&largest(0, first_feature), largest.rows, largest.columns});
}

// Takes in rows [begin, end), a slice of their features at a time so that its extent stays cached.
void include(Extent& extent, const Rows& rows, Index begin, Index end) {
  constexpr Index slice = 256;
  const auto is_missing = [](double value) { return std::isnan(value); };
  std::vector<std::int64_t> counts(end - begin);  // a row's weight, once it has shown a value
  for (Index first = 0; first < rows.features; first += slice) {
    const auto visit = [&](const simd::Batch& batch, Index first_row, bool missing) {
      for (Index i = 0; i < batch.rows; ++i) {
        const std::span row(batch.values + i * batch.stride, batch.features);
        const std::int64_t weight = weight_of(batch, i);
        if (weight == 0) {
          std::ranges::fill(row, std::numeric_limits<double>::quiet_NaN());
          continue;
        }
        if (!missing || !std::ranges::all_of(row, is_missing))
          counts[first_row + i - begin] = weight;
        if (missing && !extent.missing) extent.missing = std::ranges::any_of(row, is_missing);
      }
      widen(extent, batch, first);
    };
    for_batches(rows, {begin, end - begin, first, std::min(slice, rows.features - first)}, visit);
  }
  extent.observed_rows += std::reduce(counts.begin(), counts.end());
}

// Each row times the root of its weight, so that a product of two values holds the weight.
void weigh_for_products(const simd::Batch& batch) {
  for (Index i = 0; i < batch.rows; ++i) {
    const double root = std::sqrt(batch.weights[i]);
    for (double& value : std::span(batch.values + i * batch.stride, batch.features)) {
      value = root > 0 ? value * root : 0;  // a hidden row may have overflowed
    }
  }
}

}  // namespace

Extent measure_extent(const Rows& rows, Index ranks, Team& team) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Extent total{std::vector(rows.features, infinity),
               std::vector(rows.features, -infinity),
               {ranks, rows.features}};
  std::vector<Extent> parts(team.size(), total);
  team.for_ranges(
      rows.count, std::max<Index>(32, rows_per_task(rows.features)),
      [&](Index begin, Index end, int worker) { include(parts[worker], rows, begin, end); });
  Extent magnitudes = total;  // ranks the parts' magnitudes; its low and high are not used
  for (Extent& part : parts) {
    widen(magnitudes, {part.largest.values.data(), ranks, rows.features, rows.features});
    for (Index j = 0; j < rows.features; ++j) {
      total.low[j] = std::min(total.low[j], part.low[j] + 0.0);  // adding 0 turns -0 into 0
      total.high[j] = std::max(total.high[j], part.high[j] + 0.0);
    }
    total.observed_rows += part.observed_rows;
    total.missing |= part.missing;
  }
  total.largest = std::move(magnitudes.largest);
  return total;
}

GroupSums::GroupSums(FixedPoint fixed, GroupOptions options, Index parts)
    : fixed_(fixed),
      options_(options),
      width_(std::ssize(fixed.center) + (options.missing ? std::ssize(fixed.center) : 1)),
      parts_(parts),
      allocated_(parts) {}

void GroupSums::add(Index part, const simd::Batch& batch, const std::int32_t* group_of,
                    Index first_feature) {
  std::call_once(allocated_[part], [&] { parts_[part] = {options_.groups, width_}; });
  const auto kernels = simd::kernels<simd::RowKernels>();
  std::int64_t* sums = &parts_[part](0, first_feature);
  std::int64_t* counts = sums + fixed_.center.size();
  kernels.add_rounded(batch, &fixed_.center[first_feature], &fixed_.scale[first_feature], group_of,
                      options_.squared, sums, width_);
  if (options_.missing) return kernels.count_observed(batch, group_of, counts, width_);
  if (first_feature > 0) return;
  for (Index i = 0; i < batch.rows; ++i) {
    if (group_of[i] >= 0) counts[group_of[i] * width_] += weight_of(batch, i);
  }
}

Matrix<std::int64_t> GroupSums::total(Team& team) && {
  std::erase_if(parts_, [](const auto& part) { return part.values.empty(); });
  return parts_.empty() ? Matrix<std::int64_t>(options_.groups, width_) : merged(parts_, team);
}

Matrix<std::int64_t> group_sums(const Rows& rows, FixedPoint fixed, GroupOptions options,
                                std::span<const std::int32_t> group_of, Team& team) {
  // Threads split the rows, each with totals of its own, while those stay small beside the table.
  // Beyond that they split the features.
  const Index features = rows.features;
  const Index tasks = std::min<Index>(team.size(), ceil_div(rows.count * features, 1 << 16));
  const Index parts = std::max<Index>(1, std::min(rows.count / (16 * options.groups), tasks));
  const Index slice = round_up(ceil_div(features, std::max<Index>(1, tasks / parts)), 16);
  const Index slices = ceil_div(features, slice);

  GroupSums sums(fixed, options, parts);
  team.for_each(parts * slices, [&](Index task, int) {
    const Index part = task / slices, first = task % slices * slice;
    const Index begin = rows.count * part / parts, end = rows.count * (part + 1) / parts;
    std::vector<std::int32_t> zeros;
    for_batches(rows, {begin, end - begin, first, std::min(slice, features - first)},
                [&](const simd::Batch& batch, Index row, bool) {
                  team.checkpoint();
                  if (group_of.empty()) zeros.resize(batch.rows);
                  sums.add(part, batch, group_of.empty() ? zeros.data() : &group_of[row], first);
                });
  });
  return std::move(sums).total(team);
}

Matrix<std::int64_t> product_sums(const Rows& rows, FixedPoint fixed, Team& team) {
  const auto kernels = simd::kernels<simd::RowKernels>();
  const Index padded = round_up(rows.features, simd::row_padding);
  const Index grain = std::max<Index>(256, (1 << 22) / (padded * padded));
  std::vector parts(team.size(), Matrix<std::int64_t>(padded, padded));
  team.for_ranges(rows.count, grain, [&](Index begin, Index end, int worker) {
    const auto add = [&](const simd::Batch& batch, Index, bool) {
      kernels.standardize(batch, fixed.center.data(), fixed.scale.data());
      if (batch.weights) weigh_for_products(batch);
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

}  // namespace somics::stats
