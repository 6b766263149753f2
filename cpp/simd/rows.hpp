// Loops over float64 rows. Each gives the same bits on every instruction set. NaN is missing.
#pragma once

#include <cstdint>

#include "core/rows.hpp"

namespace somics::simd {

// Rows for the distance and screen kernels are padded with zeros to a multiple of this.
inline constexpr Index row_padding = 16;

// A few rows in float64: feature j of row i is values[i * stride + j].
struct Batch {
  double* values;
  Index rows, features, stride;
  const double* weights = nullptr;  // optional, per row; see Rows::weights
};

struct ValuesFound {
  double largest;  // magnitude
  bool missing;
};

struct RowMoments {
  double count, sum, squares;
};

struct RowKernels {
  // Copies a window of a dense table to `out`, whose rows are `stride` apart.
  ValuesFound (*read)(const Rows&, const Window&, double* out, Index stride);

  // Widens `low` and `high`, a value per feature, to hold the batch. `largest` is ranks x features:
  // the greatest different magnitudes so far, descending, then zeros. Overwrites the batch.
  void (*widen)(const Batch&, double* low, double* high, MatrixView<double> largest);

  // Adds to hashes[i] a hash of each value of row i and its feature's key. Overwrites the batch.
  void (*add_hashes)(const Batch&, const std::uint64_t* keys, std::uint64_t* hashes);

  // value = (value - center) * scale, or 0 where the value or the centre is NaN. Here and below,
  // `center` and `scale` have a value per feature.
  void (*standardize)(const Batch&, const double* center, const double* scale);

  // Adds each standardized value (or its square), times the row's weight and rounded to an integer,
  // to row targets[i] of `sums`. A negative target skips the row. What is rounded must be below
  // 2^51 in size.
  void (*add_rounded)(const Batch&, const double* center, const double* scale,
                      const std::int32_t* targets, bool squared, std::int64_t* sums,
                      Index sums_stride);

  // Adds the row's weight to row targets[i] of `counts` for each value that is not missing.
  void (*count_observed)(const Batch&, const std::int32_t* targets, std::int64_t* counts,
                         Index counts_stride);

  // sums[i, j] += round(row[i] * row[j]) for each padded row, for j <= i at least. `sums` has
  // `stride` rows and columns.
  void (*add_rounded_products)(const Batch&, std::int64_t* sums);

  // Of (value - offset), over the observed values of one row that is padded with NaN.
  RowMoments (*moments)(const double* row, Index features, double offset);

  // out[k] is the squared distance over the observed features from row row_of[k] to node
  // node_of[k]. The nodes have the batch's stride. This is the distance that decides a winner.
  void (*squared_distances)(const Batch&, const double* nodes, const std::int32_t* row_of,
                            const std::int32_t* node_of, Index pairs, double* out);

  // The same from every row to every node, for long rows that come in slices of a multiple of eight
  // features. `state` has eight doubles per pair, at first 0. `out` is rows x nodes, and null but
  // for the last slice.
  void (*continue_distances)(const Batch& rows, const Batch& nodes, double* state, double* out);
};

}  // namespace somics::simd
