// The user's table as the maps see it: float32 or float64 rows, read as float64.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics {

// Larger values could overflow a sum of squares.
inline constexpr double largest_value = 1e140;

using RowIndex = std::int32_t;

struct Rows {
  const void* values = nullptr;
  bool single_precision = false;
  Index count = 0;
  Index features = 0;
  // Optional. Row i reads as (value - scaling[2 i]) * scaling[2 i + 1], so that the cosine and
  // correlation metrics need no normalised copy.
  const double* scaling = nullptr;
};

// A piece of Rows: `count` rows from `first_row` on, or from picks[first_row] on.
struct Window {
  Index first_row = 0;
  Index count = 0;
  Index first_feature = 0;
  Index features = 0;
  const RowIndex* picks = nullptr;
};

// Copies the window to the top left of `out`, and says whether a value is missing. Throws on
// infinity. Every kernel reads the table through this.
bool read(const Rows& rows, const Window& window, MatrixView<double> out);

}  // namespace somics
