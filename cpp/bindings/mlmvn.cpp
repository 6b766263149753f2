#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_mlmvn(py::module_) {}

}  // namespace somics::bindings
