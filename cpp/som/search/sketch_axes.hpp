#pragma once

#include "core/matrix.hpp"

namespace somics::som {

// Up to `most` orthonormal rows that roughly span the leading principal axes of some centred nodes.
// Any orthonormal rows give true bounds; good ones only make the bounds tight.
Matrix<double> sketch_axes(MatrixView<const double> sample, Index most);

}  // namespace somics::som
