// Compares new rows with the regions of one network.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/team.hpp"

namespace somics::neighborly {

struct Network {
  MatrixView<const float> weights;
  std::span<const std::int32_t> classes;
  Index class_count;
  float reach;
  bool by_degree;  // whether only the regions behind the verdict, or tied for it, can be nearest
};

struct Matches {
  // Rows x classes: each class's region with the smallest mean gap, and that gap. They are -1 and
  // infinity where there is nothing to compare.
  Matrix<std::int32_t> nearest;
  Matrix<float> gaps;
  // The dominant class among the regions with the highest degree of neighbourhood; -1 if there is
  // none, or if that degree is 0.
  std::vector<std::int32_t> verdicts;
};

Matches match_rows(MatrixView<const float> rows, const Network& network, Team& team);

}  // namespace somics::neighborly
