// The axes on which rows and nodes are sketched; see node_table.hpp.
#pragma once

#include "core/matrix.hpp"

namespace somics::som {

// Up to `most` orthonormal rows that roughly span the leading principal axes of `sample`, which has
// a centred node in each row. Any orthonormal rows give true bounds; good ones make them tight.
Matrix<double> sketch_axes(MatrixView<const double> sample, Index most);

}  // namespace somics::som
