#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_fuzzy_rough(py::module_) {}

}  // namespace somics::bindings
