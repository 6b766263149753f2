#include <algorithm>

#include "bindings/convert.hpp"
#include "fuzzy_rough/granules.hpp"

namespace somics::bindings {
namespace {

using namespace fuzzy_rough;

py::tuple approximations(const Array<double>& X, const Array<double>& membership, Relation relation,
                         Connectives connectives, bool pairwise, int threads) {
  const auto table = matrix_view(X);
  const auto set = vector_view(membership);
  require(std::ssize(set) == table.rows, "expected a membership per row");
  auto [lower, upper] = run(threads, [&](Team& team) {
    return approximate(ScaledTable(table, team), set, {relation, connectives, pairwise}, team);
  });
  return py::make_tuple(to_array(std::move(lower)), to_array(std::move(upper)));
}

py::tuple granules(const Array<double>& X, const Array<std::int32_t>& labels, Index count,
                   Relation relation, int threads) {
  const auto table = matrix_view(X);
  const auto codes = vector_view(labels);
  require(table.size() > 0 && std::ssize(codes) == table.rows, "expected a label per row");
  require(std::ranges::min(codes) >= 0 && std::ranges::max(codes) < count, "a label is no class");
  auto [membership, means] = run(threads, [&](Team& team) {
    const ScaledTable scaled(table, team);
    const DecisionClasses classes = fuzzify(scaled, codes, count, team);
    return std::pair(classes.membership, granulate(scaled, classes, relation, team));
  });
  return py::make_tuple(to_array(std::move(membership)), to_array(std::move(means.lower)),
                        to_array(std::move(means.upper)));
}

}  // namespace

void bind_fuzzy_rough(py::module_ module) {
  py::native_enum<Relation>(module, "Relation", "enum.Enum")
      .value("order", Relation::order)
      .value("triangular", Relation::triangular)
      .finalize();
  py::native_enum<Connectives>(module, "Connectives", "enum.Enum")
      .value("lukasiewicz", Connectives::lukasiewicz)
      .value("godel", Connectives::godel)
      .value("product", Connectives::product)
      .finalize();
  module.def("approximations", &approximations);
  module.def("granules", &granules);
}

}  // namespace somics::bindings
