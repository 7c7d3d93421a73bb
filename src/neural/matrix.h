#pragma once

#include <type_traits>

#include "base/arena.h"

namespace arcmix {

/// The rows that vector code works on are whole blocks of this many numbers.
constexpr size_t kColumnBlock = 16;

constexpr size_t whole_blocks(size_t columns) {
  return (columns + kColumnBlock - 1) / kColumnBlock * kColumnBlock;
}

/// A stride for rows of 4-byte numbers that are read down their columns. It is an odd number of
/// cache lines, so that the rows do not crowd into a few of the cache's sets.
constexpr size_t odd_stride(size_t columns) { return columns | kColumnBlock; }

/// A view of rows of numbers, each `stride` after the last.
template <class T>
struct Matrix {
  Matrix() = default;
  Matrix(T* first, size_t row_count, size_t column_count, size_t row_stride)
      : data(first), rows(row_count), columns(column_count), stride(row_stride) {}
  Matrix(T* first, size_t row_count, size_t column_count)
      : Matrix(first, row_count, column_count, column_count) {}
  /// Uninitialised.
  Matrix(size_t row_count, size_t column_count, Arena& arena)
      : Matrix(arena.allocate<T>(row_count * column_count).data(), row_count, column_count) {}
  template <class Other>
  requires std::is_same_v<T, const Other> Matrix(const Matrix<Other>& other)
      : Matrix(other.data, other.rows, other.columns, other.stride) {}

  static Matrix zeros(size_t row_count, size_t column_count, Arena& arena) {
    return {arena.filled<T>(row_count * column_count, 0).data(), row_count, column_count};
  }

  T* operator[](size_t row) const { return data + row * stride; }
  std::span<T> row(size_t index) const { return {(*this)[index], columns}; }
  Matrix some_rows(size_t first, size_t count) const {
    return {(*this)[first], count, columns, stride};
  }
  Matrix some_columns(size_t first, size_t count) const {
    return {data + first, rows, count, stride};
  }
  bool empty() const { return rows == 0; }

  T* data = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  size_t stride = 0;
};

}  // namespace arcmix
