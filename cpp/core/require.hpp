#pragma once

#include <stdexcept>

namespace somics {

// Guards a kernel's memory accesses. Messages for users come earlier, from the estimators.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace somics
