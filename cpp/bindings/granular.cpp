#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_granular(py::module_) {}

}  // namespace somics::bindings
