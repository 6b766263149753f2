#include "bindings/convert.hpp"

namespace somics::bindings {

void bind_kmers(py::module_) {}

}  // namespace somics::bindings
