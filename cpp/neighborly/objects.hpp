#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace somics::neighborly {

// Training rows and their classes. NaN is a missing value.
template <class T>
struct Labelled {
  MatrixView<const T> values;
  std::span<const std::int32_t> classes;
  Index class_count;
};

using Objects = Labelled<float>;

}  // namespace somics::neighborly
