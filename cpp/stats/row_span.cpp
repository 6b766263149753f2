#include "stats/row_span.hpp"

#include "core/batches.hpp"
#include "core/product.hpp"

namespace somics::stats {
namespace {

constexpr Index slice = 128;  // features at a time

// Calls visit(batch, first_feature) on all rows of each slice in [begin, end).
template <class Visit>
void for_slices(const CenteredRows& table, Index begin, Index end, Visit visit) {
  const std::vector<double> ones(slice, 1.0);
  // A stride that is not a power of two keeps a column from falling into one cache set.
  BatchReader reader(std::ssize(table.order), slice + 1);
  for (Index first = begin; first < end; first += slice) {
    const auto batch = reader.read(table.rows, {0, std::ssize(table.order), first,
                                                std::min(slice, end - first), table.order.data()});
    simd::kernels<simd::RowKernels>().standardize(batch, &table.center[first], ones.data());
    visit(batch, first);
  }
}

}  // namespace

Matrix<double> gram_matrix(const CenteredRows& table, Team& team) {
  constexpr Index band = 16;
  const auto multiply = simd::kernels<simd::ProductKernels>().add_product;
  const Index count = std::ssize(table.order), padded = round_up(count, band);
  // Set by the shape, and added in order, so that threads cannot change the sum. Each has a matrix.
  const Index stripes = std::clamp<Index>((1 << 25) / (padded * padded), 2, 8);
  const Index grain = round_up(ceil_div(table.rows.features, stripes), slice);

  std::vector<AlignedVector<double>> parts(ceil_div(table.rows.features, grain));
  team.for_ranges(table.rows.features, grain, [&](Index begin, Index end, int) {
    auto& lower = parts[begin / grain];
    lower.resize(count * padded);
    AlignedVector<double> columns(slice * band);
    for_slices(table, begin, end, [&](const simd::Batch& batch, Index) {
      team.checkpoint();
      for (Index first = 0; first < count; first += band) {
        const double* rows = batch.values + first * batch.stride;
        for (Index i = 0; i < std::min(band, count - first); ++i) {
          for (Index j = 0; j < batch.features; ++j)
            columns[j * band + i] = rows[i * batch.stride + j];
        }
        multiply({count - first, batch.features, band, rows, batch.stride, 1, columns.data(), band,
                  &lower[first * padded + first], padded});
      }
    });
  });

  Matrix<double> gram(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      for (const auto& lower : parts) gram(i, j) += lower[i * padded + j];
      gram(j, i) = gram(i, j);
    }
  }
  return gram;
}

Matrix<double> combine_rows(const CenteredRows& table, MatrixView<const double> coefficients,
                            Team& team) {
  const auto multiply = simd::kernels<simd::ProductKernels>().add_product;
  Matrix<double> result(coefficients.rows, table.rows.features);
  team.for_ranges(table.rows.features, 16 * slice, [&](Index begin, Index end, int) {
    for_slices(table, begin, end, [&](const simd::Batch& batch, Index first) {
      team.checkpoint();
      multiply({result.rows, batch.rows, batch.features, coefficients.data, coefficients.columns, 1,
                batch.values, batch.stride, &result(0, first), result.columns});
    });
  });
  return result;
}

}  // namespace somics::stats
