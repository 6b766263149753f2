#include "core/rows.hpp"

#include "core/dispatch.hpp"
#include "core/require.hpp"
#include "simd/rows.hpp"

namespace somics {

bool read(const Rows& rows, const Window& window, MatrixView<double> out) {
  const auto found = simd::kernels<simd::RowKernels>().read(rows, window, out.data, out.columns);
  require(found.largest <= largest_value, "X contains infinity or a value beyond 1e140 in size");
  return found.missing;
}

}  // namespace somics
