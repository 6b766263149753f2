// The border between NumPy and the kernels.
#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/matrix.hpp"
#include "core/require.hpp"
#include "core/team.hpp"

namespace somics::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
MatrixView<const T> matrix_view(const Array<T>& array) {
  require(array.ndim() == 2, "expected a two-dimensional array");
  return {array.data(), array.shape(0), array.shape(1)};
}

template <class T>
std::span<const T> vector_view(const Array<T>& array) {
  require(array.ndim() == 1, "expected a one-dimensional array");
  return {array.data(), static_cast<std::size_t>(array.size())};
}

// Hands a result over to NumPy without a copy.
template <class T>
Array<T> to_array(std::vector<T>&& values, std::vector<py::ssize_t> shape = {}) {
  if (shape.empty()) shape = {std::ssize(values)};
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  return Array<T>(std::move(shape), owned.release()->data(), owner);
}

template <class T>
Array<T> to_array(Matrix<T>&& matrix) {
  return to_array(std::move(matrix.values), {matrix.rows, matrix.columns});
}

// Calls kernel(team) without the GIL. Ctrl-C stops it, and arrives as KeyboardInterrupt.
template <class Kernel>
auto run(int threads, Kernel&& kernel) {
  Team team(threads, [] {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  const py::gil_scoped_release no_gil;
  return kernel(team);
}

}  // namespace somics::bindings
