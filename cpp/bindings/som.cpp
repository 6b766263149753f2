#include "bindings/rows.hpp"
#include "som/batch_totals.hpp"
#include "som/batch_update.hpp"
#include "som/node_clusters.hpp"
#include "som/search/exact_search.hpp"
#include "som/search/search.hpp"

namespace somics::bindings {
namespace {

MatrixView<const double> nodes_for(const TableRows& rows, const Array<double>& weights) {
  const auto nodes = matrix_view(weights);
  require(nodes.rows > 0 && nodes.columns == rows.view.features, "the weights do not fit the rows");
  return nodes;
}

}  // namespace

void bind_som(py::module_ module) {
  using namespace py::literals;
  using Nodes = std::optional<Array<som::NodeIndex>>;

  py::class_<som::Lattice>(module, "Lattice")
      .def(py::init([](Index rows, Index columns, bool hexagonal, bool toroidal) {
        require(rows > 0 && columns > 0, "expected at least one node");
        return som::Lattice{rows, columns, hexagonal, toroidal};
      }));

  module.def(
      "find_winners",
      [](const TableRows& rows, const Array<double>& weights, int threads, const Nodes& hints,
         const Nodes& excluded) {
        const auto nodes = nodes_for(rows, weights);
        const som::SearchOptions options{indices(hints, rows.view.count, nodes.rows),
                                         indices(excluded, rows.view.count, nodes.rows)};
        auto matches = run(threads, [&](Team& team) {
          return som::find_winners(rows.view, nodes, options, team);
        });
        return py::make_tuple(to_array(std::move(matches.winners)),
                              to_array(std::move(matches.squared_distances)));
      },
      "rows"_a, "weights"_a, "threads"_a, py::kw_only(), "hints"_a = py::none(),
      "excluded"_a = py::none());

  module.def(
      "squared_distances", [](const TableRows& rows, const Array<double>& weights, int threads) {
        const auto nodes = nodes_for(rows, weights);
        return to_array(run(
            threads, [&](Team& team) { return som::squared_distances(rows.view, nodes, team); }));
      });

  module.def("batch_totals", [](const TableRows& rows, const Array<double>& weights,
                                const Nodes& hints, const Array<double>& center,
                                const Array<double>& scale, bool missing, int threads) {
    const auto nodes = nodes_for(rows, weights);
    const auto near = indices(hints, rows.view.count, nodes.rows);
    const auto fixed = fixed_point(center, scale, nodes.columns);
    auto totals = run(threads, [&](Team& team) {
      return som::batch_totals(rows.view, nodes, near, fixed, missing, team);
    });
    return py::make_tuple(to_array(std::move(totals.winners)), to_array(std::move(totals.sums)),
                          to_integer(totals.squared_distances));
  });

  module.def(
      "batch_update",
      [](const Array<double>& weights, const Array<std::int64_t>& sums, const Array<double>& center,
         const Array<double>& scale, const som::Lattice& lattice, int threads, bool gaussian,
         double radius, double rate) {
        const auto nodes = matrix_view(weights);
        const auto totals = matrix_view(sums);
        const Index counts = totals.columns - nodes.columns;
        require(nodes.rows == lattice.nodes() && totals.rows == nodes.rows &&
                    (counts == 1 || counts == nodes.columns) && radius >= 0,
                "the sums do not fit the map");
        const auto fixed = fixed_point(center, scale, nodes.columns);
        return to_array(run(threads, [&](Team& team) {
          return som::batch_update(nodes, totals, fixed, lattice, {gaussian, radius, rate}, team);
        }));
      },
      "weights"_a, "sums"_a, "center"_a, "scale"_a, "lattice"_a, "threads"_a, py::kw_only(),
      "gaussian"_a, "radius"_a, "rate"_a);

  module.def("cluster_nodes", [](const Array<double>& weights, const Array<double>& hits,
                                 const Array<som::NodeIndex>& edges, Index clusters) {
    const auto nodes = matrix_view(weights);
    const auto pairs = matrix_view(edges);
    const auto counts = vector_view(hits);
    const auto is_node = [&](som::NodeIndex node) { return 0 <= node && node < nodes.rows; };
    require(std::ssize(counts) == nodes.rows && pairs.columns == 2 &&
                std::all_of(pairs.data, pairs.data + pairs.size(), is_node),
            "the hits or edges do not fit the map");
    return to_array(run(
        1, [&](Team& team) { return som::cluster_nodes(nodes, counts, pairs, clusters, team); }));
  });
}

}  // namespace somics::bindings
