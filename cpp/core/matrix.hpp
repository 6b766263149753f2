// Row-major matrices: a view of someone else's memory, and an owner for results and scratch.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace somics {

using Index = std::ptrdiff_t;

constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }
constexpr Index round_up(Index count, Index size) { return ceil_div(count, size) * size; }

template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;

  Index size() const { return rows * columns; }
  T& operator()(Index row, Index column) const { return data[row * columns + column]; }
  std::span<T> row(Index row) const {
    return {data + row * columns, static_cast<std::size_t>(columns)};
  }
  operator MatrixView<const T>() const { return {data, rows, columns}; }
};

template <class T>
struct Matrix {
  std::vector<T> values;
  Index rows = 0;
  Index columns = 0;

  Matrix() = default;
  Matrix(Index rows, Index columns, T fill = T{})
      : values(rows * columns, fill), rows(rows), columns(columns) {}
  explicit Matrix(MatrixView<const T> source)
      : values(source.data, source.data + source.size()),
        rows(source.rows),
        columns(source.columns) {}

  MatrixView<T> view() { return {values.data(), rows, columns}; }
  MatrixView<const T> view() const { return {values.data(), rows, columns}; }
  T& operator()(Index row, Index column) { return view()(row, column); }
  const T& operator()(Index row, Index column) const { return view()(row, column); }
  std::span<T> row(Index row) { return view().row(row); }
  std::span<const T> row(Index row) const { return view().row(row); }
  operator MatrixView<const T>() const { return view(); }
};

}  // namespace somics
