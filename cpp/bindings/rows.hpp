// A NumPy or CSR table as somics::Rows, with the arrays that it points into.
#pragma once

#include <optional>

#include "bindings/convert.hpp"
#include "core/rows.hpp"
#include "stats/exact_sum.hpp"
#include "stats/sums.hpp"

namespace somics::bindings {

struct TableRows {
  py::object stored;  // the array or CSR matrix
  std::optional<Array<double>> scaling, weights;
  std::vector<py::array> buffers;  // only kept alive
  Rows view;
};

// Requires `count` indices, each -1 or below `limit`. None gives an empty span.
inline std::span<const std::int32_t> indices(const std::optional<Array<std::int32_t>>& array,
                                             Index count, Index limit) {
  if (!array) return {};
  const auto view = vector_view(*array);
  require(std::ssize(view) == count, "expected one index per row");
  bool valid = true;
  for (const std::int32_t index : view) valid &= index >= -1 && index < limit;
  require(valid, "an index is out of range");
  return view;
}

// Any number of positions of rows.
inline std::span<const RowIndex> row_picks(const Array<RowIndex>& array, const Rows& rows) {
  const auto picks = indices(array, array.size(), rows.count);
  require(std::ranges::find(picks, -1) == picks.end(), "an index is out of range");
  return picks;
}

inline stats::FixedPoint fixed_point(const Array<double>& center, const Array<double>& scale,
                                     Index features) {
  require(center.size() == features && scale.size() == features, "expected one value per feature");
  return {vector_view(center), vector_view(scale)};
}

// The sum in units of 2^-1074.
inline py::object to_integer(const stats::ExactSum& sum) {
  py::object total = py::int_(0);
  for (std::size_t k = 0; k < sum.digits.size(); ++k) {
    if (sum.digits[k] == 0) continue;
    const py::int_ high(static_cast<std::uint64_t>(sum.digits[k] >> 64));
    const py::int_ low(static_cast<std::uint64_t>(sum.digits[k]));
    total = total + (((high << py::int_(64)) + low) << py::int_(32 * k));
  }
  return total;
}

}  // namespace somics::bindings
