// Streams a table through the cache, a few rows at a time.
#pragma once

#include <algorithm>
#include <vector>

#include "core/aligned.hpp"
#include "core/rows.hpp"
#include "simd/rows.hpp"

namespace somics {

// Rows per parallel task, for a pass that does little with each value.
inline Index rows_per_task(Index features) { return ceil_div(1 << 17, features); }

// A padded float64 buffer for a window of the table.
class BatchReader {
 public:
  // For windows of up to `capacity` rows of `features` values. `padding` fills each row's rest.
  BatchReader(Index capacity, Index features, double padding = 0)
      : stride_(round_up(features, simd::row_padding)), values_(capacity * stride_, padding) {}

  // The batch lives until the next call, and its values may be overwritten.
  simd::Batch read(const Rows& rows, const Window& window) {
    missing_ = somics::read(rows, window, {values_.data(), window.count, stride_});
    if (!rows.weights) return {values_.data(), window.count, window.features, stride_};
    weights_.resize(window.count);
    for (Index i = 0; i < window.count; ++i) weights_[i] = rows.weights[window.row(i)];
    return {values_.data(), window.count, window.features, stride_, weights_.data()};
  }

  // Whether the last batch lacks a value.
  bool missing() const { return missing_; }

 private:
  Index stride_;
  AlignedVector<double> values_;
  std::vector<double> weights_;
  bool missing_ = false;
};

struct BatchOptions {
  Index least_rows = 1;  // in a batch, however long they are
  double padding = 0;    // as in BatchReader
};

// Calls visit(batch, first_row, missing) on consecutive batches that cover the window.
// `missing` says whether the batch lacks a value.
template <class Visit>
void for_batches(const Rows& rows, Window window, Visit&& visit, BatchOptions options = {}) {
  const Index end = window.first_row + window.count;
  const Index fitting = 2048 / round_up(window.features, simd::row_padding);  // 16 kB
  const Index step = std::min(window.count, std::max(options.least_rows, fitting));
  BatchReader reader(step, window.features, options.padding);
  for (; window.first_row < end; window.first_row += step) {
    window.count = std::min(step, end - window.first_row);
    const simd::Batch batch = reader.read(rows, window);
    visit(batch, window.first_row, reader.missing());
  }
}

}  // namespace somics
