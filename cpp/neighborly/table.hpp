// Training rows and their classes. "Attribute" is the paper's word for a feature.
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics::neighborly {

template <class T>
struct Table {
  MatrixView<const T> values;             // rows x attributes; NaN is missing
  std::span<const std::int32_t> classes;  // per row, from 0 to class_count - 1
  Index class_count;
};

}  // namespace somics::neighborly
