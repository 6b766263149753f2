#include "core/rows.hpp"

#include <cmath>

#include "core/dispatch.hpp"
#include "core/require.hpp"
#include "simd/rows.hpp"

namespace somics {
namespace {

// Gives the bits that the dense reader gives for the same table.
template <class T>
simd::ValuesFound read_sparse(const Rows& rows, const Window& window, double* out, Index stride) {
  const T* values = static_cast<const T*>(rows.values);
  const Index first = window.first_feature, past = first + window.features;
  simd::ValuesFound found{0, false};
  for (Index i = 0; i < window.count; ++i, out += stride) {
    const Index row = window.row(i);
    const double offset = rows.scaling ? rows.scaling[2 * row] : 0;
    const double scale = rows.scaling ? rows.scaling[2 * row + 1] : 1;
    const double zero = (0 - offset) * scale;
    std::fill_n(out, window.features, zero);
    found.missing |= std::isnan(zero);
    const std::int32_t* end = rows.columns + rows.starts[row + 1];
    const std::int32_t* column = std::lower_bound(rows.columns + rows.starts[row], end, first);
    for (; column < end && *column < past; ++column) {
      const double value = (values[column - rows.columns] - offset) * scale;
      out[*column - first] = value;
      found.largest = std::max(found.largest, std::abs(value));
      found.missing |= std::isnan(value);
    }
  }
  return found;
}

}  // namespace

bool read(const Rows& rows, const Window& window, MatrixView<double> out) {
  const auto sparse = rows.single_precision ? read_sparse<float> : read_sparse<double>;
  const auto reader = rows.starts ? sparse : simd::kernels<simd::RowKernels>().read;
  const auto found = reader(rows, window, out.data, out.columns);
  require(found.largest <= largest_value, "X contains infinity or a value beyond 1e140 in size");
  return found.missing;
}

}  // namespace somics
