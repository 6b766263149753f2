#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_som(py::module_) {}

}  // namespace somics::bindings
