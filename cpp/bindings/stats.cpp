#include <limits>

#include "bindings/rows.hpp"
#include "stats/eigenpairs.hpp"
#include "stats/row_span.hpp"
#include "stats/rowwise.hpp"

namespace somics::bindings {
namespace {

using namespace py::literals;

TableRows make_rows(const py::array& values, const std::optional<Array<double>>& scaling) {
  const bool single = py::isinstance<Array<float>>(values);
  require((single || py::isinstance<Array<double>>(values)) && values.ndim() == 2,
          "expected a C-contiguous float32 or float64 matrix");
  const Index count = values.shape(0);
  require(count <= std::numeric_limits<RowIndex>::max() && values.shape(1) > 0, "bad table shape");
  require(!scaling || scaling->size() == 2 * count, "expected an offset and a scale per row");
  return {values,
          scaling,
          {values.data(), single, count, values.shape(1), scaling ? scaling->data() : nullptr}};
}

stats::CentredRows centred_rows(const TableRows& rows, const Array<RowIndex>& order,
                                const Array<double>& centre) {
  const auto picks = indices(order, order.size(), rows.view.count);
  require(std::find(picks.begin(), picks.end(), -1) == picks.end(), "an index is out of range");
  return {rows.view, picks, fixed_point(centre, centre, rows.view.features).centre};
}

}  // namespace

void bind_stats(py::module_ module) {
  module.attr("LARGEST_VALUE") = largest_value;

  py::class_<TableRows>(module, "Rows")
      .def(py::init(&make_rows), "values"_a, "scaling"_a = py::none())
      .def_readonly("values", &TableRows::values)
      .def_readonly("scaling", &TableRows::scaling);

  module.def("unit_scaling", [](const TableRows& rows, bool centre, int threads) {
    return to_array(
        run(threads, [&](Team& team) { return stats::unit_scaling(rows.view, centre, team); }));
  });

  module.def("row_hashes", [](const TableRows& rows, std::uint64_t seed, int threads) {
    return to_array(
        run(threads, [&](Team& team) { return stats::row_hashes(rows.view, seed, team); }));
  });

  module.def("extent", [](const TableRows& rows, int threads) {
    auto extent = run(threads, [&](Team& team) { return stats::measure_extent(rows.view, team); });
    return py::make_tuple(to_array(std::move(extent.low)), to_array(std::move(extent.high)),
                          extent.observed_rows, extent.missing);
  });

  module.def("column_sums",
             [](const TableRows& rows, const Array<double>& centre, const Array<double>& scale,
                bool missing, bool squared, int threads) {
               const auto fixed = fixed_point(centre, scale, rows.view.features);
               return to_array(run(threads, [&](Team& team) {
                 return stats::group_sums(rows.view, fixed, {1, missing, squared}, {}, team).values;
               }));
             });

  module.def("product_sums", [](const TableRows& rows, const Array<double>& centre,
                                const Array<double>& scale, int threads) {
    const auto fixed = fixed_point(centre, scale, rows.view.features);
    return to_array(
        run(threads, [&](Team& team) { return stats::product_sums(rows.view, fixed, team); }));
  });

  module.def("exact_sum", [](const Array<double>& values) {
    stats::ExactSum sum;
    sum.add(vector_view(values));
    return to_integer(sum);
  });

  module.def("gram_matrix", [](const TableRows& rows, const Array<RowIndex>& order,
                               const Array<double>& centre, int threads) {
    const auto table = centred_rows(rows, order, centre);
    return to_array(run(threads, [&](Team& team) { return stats::gram_matrix(table, team); }));
  });

  module.def("combine_rows",
             [](const TableRows& rows, const Array<RowIndex>& order, const Array<double>& centre,
                const Array<double>& coefficients, int threads) {
               const auto table = centred_rows(rows, order, centre);
               const auto mixes = matrix_view(coefficients);
               require(mixes.rows > 0 && mixes.columns == order.size(), "bad coefficients");
               return to_array(run(
                   threads, [&](Team& team) { return stats::combine_rows(table, mixes, team); }));
             });

  module.def("leading_eigenpairs", [](const Array<double>& matrix, Index count) {
    const auto view = matrix_view(matrix);
    require(view.rows == view.columns && 0 < count && count <= view.rows, "bad eigenproblem");
    auto pairs = run(1, [&](Team& team) { return stats::leading_eigenpairs(view, count, team); });
    return py::make_tuple(to_array(std::move(pairs.values)), to_array(std::move(pairs.vectors)));
  });
}

}  // namespace somics::bindings
