#include "bindings/convert.hpp"
#include "core/dispatch.hpp"

namespace somics::bindings {

void bind_binning(py::module_ module);
void bind_fuzzy_rough(py::module_ module);
void bind_granular(py::module_ module);
void bind_kmers(py::module_ module);
void bind_mlmvn(py::module_ module);
void bind_neighborly(py::module_ module);
void bind_online(py::module_ module);
void bind_som(py::module_ module);
void bind_stats(py::module_ module);

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ kernels. Private: the estimators validate what they pass in.";

  module.def("built_with_openmp", &built_with_openmp);
  module.def("available_threads", &available_threads);
  module.def("supported_instruction_sets", &simd::supported_targets);
  module.def("use_instruction_set", &simd::use_target, py::arg("name"));
  module.def("instruction_set",
             [] { return simd::supported_targets().at(static_cast<int>(simd::active_target())); });

  bind_stats(module.def_submodule("stats"));  // first: the others take its Rows
  bind_binning(module.def_submodule("binning"));
  bind_fuzzy_rough(module.def_submodule("fuzzy_rough"));
  bind_granular(module.def_submodule("granular"));
  bind_kmers(module.def_submodule("kmers"));
  bind_mlmvn(module.def_submodule("mlmvn"));
  bind_neighborly(module.def_submodule("neighborly"));
  bind_som(module.def_submodule("som"));
  bind_online(module.def_submodule("online"));
}

}  // namespace somics::bindings
