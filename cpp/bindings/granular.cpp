#include "bindings/convert.hpp"
#include "granular/competition.hpp"

namespace somics::bindings {

void bind_granular(py::module_ module) {
  using namespace py::literals;
  using granular::NodeDistance;

  py::native_enum<NodeDistance>(module, "NodeDistance", "enum.Enum")
      .value("fuzzy", NodeDistance::fuzzy)
      .value("lower", NodeDistance::lower)
      .value("lattice", NodeDistance::lattice)
      .finalize();

  module.def(
      "find_centers",
      [](const Array<double>& X, int threads, Index clusters, Index starts, bool condense,
         Index epochs, double learning_rate, bool fuzzy_init, NodeDistance node_distance, bool unit,
         std::uint64_t seed) {
        const auto table = matrix_view(X);
        require(0 < clusters && clusters <= table.rows && table.columns > 0 && starts > 0,
                "expected a feature, a start, and a row per cluster");
        const granular::LearningOptions learning{epochs, learning_rate, fuzzy_init, node_distance};
        const granular::Options options{clusters, starts, condense, learning, unit, seed};
        return to_array(
            run(threads, [&](Team& team) { return granular::find_centers(table, options, team); }));
      },
      "X"_a, "threads"_a, py::kw_only(), "clusters"_a, "starts"_a, "condense"_a, "epochs"_a,
      "learning_rate"_a, "fuzzy_init"_a, "node_distance"_a, "unit"_a, "seed"_a);
}

}  // namespace somics::bindings
