#include <algorithm>
#include <limits>
#include <string>

#include "bindings/rows.hpp"
#include "stats/eigenpairs.hpp"
#include "stats/row_span.hpp"
#include "stats/rowwise.hpp"

namespace somics::bindings {
namespace {

using namespace py::literals;

using OptionalArray = std::optional<Array<double>>;

template <class T>
std::span<const T> hold(TableRows& rows, const py::object& source) {
  const py::array_t<T, py::array::c_style | py::array::forcecast> array(source);
  rows.buffers.push_back(array);
  return {array.data(), static_cast<std::size_t>(array.size())};
}

void point_at_dense(TableRows& rows) {
  require(py::isinstance<Array<float>>(rows.stored) || py::isinstance<Array<double>>(rows.stored),
          "expected a C-contiguous float32 or float64 matrix");
  rows.view.values = rows.stored.cast<py::array>().data();
}

void point_at_sparse(TableRows& rows) {
  require(rows.stored.attr("format").cast<std::string>() == "csr", "expected a CSR matrix");
  Rows& view = rows.view;
  const py::object data = rows.stored.attr("data");
  const auto starts = hold<std::int64_t>(rows, rows.stored.attr("indptr"));
  const auto columns = hold<std::int32_t>(rows, rows.stored.attr("indices"));
  view.values = view.single_precision ? static_cast<const void*>(hold<float>(rows, data).data())
                                      : hold<double>(rows, data).data();
  require(std::ssize(starts) == view.count + 1 && starts.front() == 0 &&
              std::ranges::is_sorted(starts) && starts.back() <= std::ssize(columns) &&
              py::len(data) == columns.size(),
          "the sparse matrix has a bad row pointer");
  for (Index row = 0; row < view.count; ++row) {
    const auto own = columns.subspan(starts[row], starts[row + 1] - starts[row]);
    require(own.empty() || (own.front() >= 0 && own.back() < view.features &&
                            std::ranges::adjacent_find(own, std::greater_equal{}) == own.end()),
            "the sparse matrix has columns out of range or out of order");
  }
  view.starts = starts.data();
  view.columns = columns.data();
}

bool is_dense(const TableRows& rows) { return py::isinstance<py::array>(rows.stored); }

TableRows make_rows(const py::object& values, const OptionalArray& scaling,
                    const OptionalArray& weights) {
  const auto shape = values.attr("shape").cast<std::vector<Index>>();
  require(shape.size() == 2 && shape[0] <= std::numeric_limits<RowIndex>::max() && shape[1] > 0,
          "bad table shape");
  require(!scaling || scaling->size() == 2 * shape[0], "expected an offset and a scale per row");
  require(!weights || weights->size() == shape[0], "expected a weight per row");
  TableRows rows{values, scaling, weights, {}, {}};
  rows.view = {.single_precision = py::dtype::of<float>().equal(values.attr("dtype")),
               .count = shape[0],
               .features = shape[1],
               .scaling = scaling ? scaling->data() : nullptr,
               .weights = weights ? weights->data() : nullptr};
  (is_dense(rows) ? point_at_dense : point_at_sparse)(rows);
  return rows;
}

stats::CenteredRows centered_rows(const TableRows& rows, const Array<RowIndex>& order,
                                  const Array<double>& center) {
  require(center.size() == rows.view.features, "expected one value per feature");
  return {rows.view, row_picks(order, rows.view), vector_view(center)};
}

}  // namespace

void bind_stats(py::module_ module) {
  module.attr("LARGEST_VALUE") = largest_value;

  py::class_<TableRows>(module, "Rows")
      .def(py::init(&make_rows), "values"_a, "scaling"_a = py::none(), "weights"_a = py::none())
      .def_property_readonly("values",
                             [](const TableRows& rows) -> py::object {
                               return is_dense(rows) ? rows.stored : rows.stored.attr("toarray")();
                             })
      .def_property(
          "implied_features", [](const TableRows& rows) { return rows.view.implied_features; },
          [](TableRows& rows, Index count) { rows.view.implied_features = count; })
      .def_readonly("stored", &TableRows::stored)
      .def_readonly("weights", &TableRows::weights)
      .def_readonly("scaling", &TableRows::scaling);

  module.def("unit_scaling", [](const TableRows& rows, bool center, int threads) {
    return to_array(
        run(threads, [&](Team& team) { return stats::unit_scaling(rows.view, center, team); }));
  });

  module.def("row_hashes", [](const TableRows& rows, std::uint64_t seed, int threads) {
    return to_array(
        run(threads, [&](Team& team) { return stats::row_hashes(rows.view, seed, team); }));
  });

  module.def("extent", [](const TableRows& rows, Index ranks, int threads) {
    require(ranks > 0, "expected at least one rank");
    auto extent =
        run(threads, [&](Team& team) { return stats::measure_extent(rows.view, ranks, team); });
    return py::make_tuple(to_array(std::move(extent.low)), to_array(std::move(extent.high)),
                          to_array(std::move(extent.largest)), extent.observed_rows,
                          extent.missing);
  });

  module.def("column_sums",
             [](const TableRows& rows, const Array<double>& center, const Array<double>& scale,
                bool missing, bool squared, int threads) {
               const auto fixed = fixed_point(center, scale, rows.view.features);
               return to_array(run(threads, [&](Team& team) {
                 return stats::group_sums(rows.view, fixed, {1, missing, squared}, {}, team).values;
               }));
             });

  module.def("product_sums", [](const TableRows& rows, const Array<double>& center,
                                const Array<double>& scale, int threads) {
    const auto fixed = fixed_point(center, scale, rows.view.features);
    return to_array(
        run(threads, [&](Team& team) { return stats::product_sums(rows.view, fixed, team); }));
  });

  module.def("exact_sum", [](const Array<double>& values) {
    stats::ExactSum sum;
    sum.add(vector_view(values));
    return to_integer(sum);
  });

  module.def("gram_matrix", [](const TableRows& rows, const Array<RowIndex>& order,
                               const Array<double>& center, int threads) {
    const auto table = centered_rows(rows, order, center);
    return to_array(run(threads, [&](Team& team) { return stats::gram_matrix(table, team); }));
  });

  module.def("combine_rows",
             [](const TableRows& rows, const Array<RowIndex>& order, const Array<double>& center,
                const Array<double>& coefficients, int threads) {
               const auto table = centered_rows(rows, order, center);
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
