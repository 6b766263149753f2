#include "bindings/convert.hpp"
#include "binning/groups.hpp"

namespace somics::bindings {

void bind_binning(py::module_ module) {
  using Values = Array<float>;
  using Choices = Array<std::int32_t>;

  module.def("nearest", [](const Values& values, const Values& centers, Index count, int threads) {
    return to_array(run(threads, [&, x = matrix_view(values), c = matrix_view(centers)](
                                     Team& team) { return binning::nearest(x, c, count, team); }));
  });

  module.def("squared_distances", [](const Values& values, const Choices& choices,
                                     const Values& centers, const Values& whiteners, int threads) {
    const auto x = matrix_view(values), c = matrix_view(centers), w = matrix_view(whiteners);
    return to_array(run(threads, [&, chosen = matrix_view(choices)](Team& team) {
      return binning::squared_distances(x, chosen, c, w, team);
    }));
  });

  module.def("moments", [](const Values& values, const Choices& choices, const Values& weights,
                           Index groups, int threads) {
    const auto x = matrix_view(values), w = matrix_view(weights);
    auto result = run(threads, [&, chosen = matrix_view(choices)](Team& team) {
      return binning::moments(x, chosen, w, groups, team);
    });
    return py::make_tuple(
        to_array(std::move(result.totals)), to_array(std::move(result.means)),
        to_array(std::move(result.scatters.values), {groups, x.columns, x.columns}));
  });
}

}  // namespace somics::bindings
