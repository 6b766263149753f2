// The geometry of a map. Node = row * columns + column.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/matrix.hpp"

namespace somics::som {

using NodeIndex = std::int32_t;
inline constexpr NodeIndex no_node = -1;

struct Lattice {
  Index rows = 1;
  Index columns = 1;
  bool hexagonal = false;  // odd rows lie half a cell to the right
  bool toroidal = false;

  Index nodes() const { return rows * columns; }
  double row_shift(Index row) const { return hexagonal && row % 2 == 1 ? 0.5 : 0.0; }
  double row_height() const { return hexagonal ? std::sqrt(0.75) : 1.0; }

  // The size of an offset along an axis of `length` cells: on a torus, the shorter way round.
  double gap(double offset, Index length) const {
    const double direct = std::abs(offset);
    return toroidal ? std::min(direct, std::abs(length - direct)) : direct;
  }
};

}  // namespace somics::som
