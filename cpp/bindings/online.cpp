#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_online(py::module_) {}

}  // namespace somics::bindings
