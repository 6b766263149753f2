#include "bindings/convert.hpp"
#include "granular/competition.hpp"

namespace somics::bindings {

void bind_granular(py::module_ module) {
  using namespace py::literals;
  using granular::NodeDistance;

  py::enum_<NodeDistance>(module, "NodeDistance")
      .value("fuzzy", NodeDistance::fuzzy)
      .value("lower", NodeDistance::lower)
      .value("lattice", NodeDistance::lattice);

  module.def(
      "find_centres",
      [](const Array<double>& X, int threads, Index clusters, Index starts, Index sample_size,
         Index epochs, double learning_rate, bool fuzzy_init, NodeDistance node_distance, bool unit,
         std::uint64_t seed) {
        const auto table = matrix_view(X);
        require(0 < clusters && clusters <= std::min(table.rows, sample_size) && table.columns > 0,
                "expected a feature, and a row per cluster");
        const granular::LearningOptions learning{epochs, learning_rate, fuzzy_init, node_distance};
        const granular::Options options{clusters, starts, sample_size, learning, unit, seed};
        return to_array(
            run(threads, [&](Team& team) { return granular::find_centres(table, options, team); }));
      },
      "X"_a, "threads"_a, py::kw_only(), "clusters"_a, "starts"_a, "sample_size"_a, "epochs"_a,
      "learning_rate"_a, "fuzzy_init"_a, "node_distance"_a, "unit"_a, "seed"_a);
}

}  // namespace somics::bindings
