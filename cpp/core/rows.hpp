// The user's table as the maps see it: float32 or float64 rows, dense or CSR, read as float64.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics {

// Larger values could overflow a sum of squares.
inline constexpr double largest_value = 1e140;

using RowIndex = std::int32_t;

struct Rows {
  const void* values = nullptr;   // count x features, or the stored values of CSR; NaN is missing
  bool single_precision = false;  // whether they are float32
  Index count = 0;
  Index features = 0;
  // Optional. Row i reads as (value - scaling[2 i]) * scaling[2 i + 1], so that the cosine and
  // correlation metrics need no normalised copy.
  const double* scaling = nullptr;
  // Optional. How much each row counts in a sum: a whole number from 0 to 2^50.
  const double* weights = nullptr;
  // For CSR only. Row i has the values from starts[i] up to starts[i + 1], in the ascending
  // `columns` at the same places. All others are 0.
  const std::int64_t* starts = nullptr;
  const std::int32_t* columns = nullptr;
  // For coordinates that stand for a wider table: how many more features that has.
  Index implied_features = 0;

  // Scales up the squared distance of a row that lacks `gaps` values, to compare with others'.
  double over_all_features(double square, Index gaps) const {
    return square * (features + implied_features) / (features + implied_features - gaps);
  }
};

// A piece of Rows: `count` rows from `first_row` on, or from picks[first_row] on, and `features`
// features from `first_feature` on.
struct Window {
  Index first_row = 0;
  Index count = 0;
  Index first_feature = 0;
  Index features = 0;
  const RowIndex* picks = nullptr;

  Index row(Index i) const { return picks ? picks[first_row + i] : first_row + i; }
};

// Copies the window to the top left of `out`, and says whether a value is missing. Throws on
// infinity. Every kernel reads the table through this.
bool read(const Rows& rows, const Window& window, MatrixView<double> out);

// Starts to fetch a row that will be read out of order, which the processor cannot foresee.
// Always inlined, or a compiler may drop the call as one with no effect.
[[gnu::always_inline]] inline void prefetch_row(const Rows& rows, Index row) {
  const Index size = rows.single_precision ? sizeof(float) : sizeof(double);
  const Index first = rows.starts ? rows.starts[row] : row * rows.features;
  const Index bytes = size * (rows.starts ? rows.starts[row + 1] - first : rows.features);
  const char* start = static_cast<const char*>(rows.values) + first * size;
  for (Index at = 0; at < std::min<Index>(bytes, 1024); at += 64) __builtin_prefetch(start + at);
  if (bytes > 0) __builtin_prefetch(start + bytes - 1);
}

}  // namespace somics
