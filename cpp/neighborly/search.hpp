// All neighbours within a radius on every attribute.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::neighborly {

// The neighbours of query q are rows[starts[q]] to rows[starts[q + 1] - 1], in rising order.
struct Neighbors {
  std::vector<std::int32_t> starts, rows;
};

// `rows` and `queries` have a column per attribute, and `radii` an entry. A row is a neighbour
// unless |row - query| > radius on some attribute, in float64; NaN excludes nothing. Throws
// std::length_error beyond `max_pairs`.
Neighbors find_neighbors(MatrixView<const double> rows, MatrixView<const double> queries,
                         std::span<const double> radii, std::int32_t max_pairs, Team& team);

}  // namespace somics::neighborly
