#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_neighborly(py::module_) {}

}  // namespace somics::bindings
