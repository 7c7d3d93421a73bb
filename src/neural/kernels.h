// Matrices and their products. Each product gives the same bits with any instructions, and a row of
// its result depends on no other row. The results' columns are whole blocks.
#pragma once

#include <type_traits>

#include "base/memory.h"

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

// Without VNNI, x86 is fastest if it adds up products of bytes in 16 bits. So a weight has seven
// bits, and in each *run* of a column the weights that share one such sum are small enough that no
// inputs can make it overflow. Those are the low two bytes of each Packed, or the high two.
constexpr int kLargestByteWeight = 63;
constexpr size_t kPackedInARun = 8;
constexpr int kMostInHalfARun = INT16_MAX / INT8_MAX;  // The sum of the weights' magnitudes.
constexpr size_t kMostByteInputs = 2048;

constexpr size_t runs_in(size_t packed_rows) {
  return (packed_rows + kPackedInARun - 1) / kPackedInARun;
}

/// Four int8 or two int16 from successive rows of one column, the first in the low bits.
using Packed = int32_t;

/// The left side of a product, which may be transposed: it has `data[row * down + term * across]`.
template <class T>
struct Strided {
  const T* data;
  size_t down;
  size_t across;
};

/// `sums` = `inputs` times `weights`, where no input is -128. x86 multiplies unsigned bytes by
/// signed ones, so it adds 128 to each input, and `offsets` take that off again. They have a row
/// for whole columns, and then one for each run with an int16 for each half.
void multiply_bytes(Matrix<const int8_t> inputs, Matrix<const Packed> weights,
                    const int32_t* offsets, Matrix<int32_t> sums);

/// `sums` += `left` times `right`, for pairs of int16. Sums wrap round.
void add_product(Strided<Packed> left, Matrix<const Packed> right, Matrix<int32_t> sums);

/// `sums` += `left` times `right`, for floats. Each sum takes its terms in order, and rounds each
/// product and each step.
void add_product(Strided<float> left, Matrix<const float> right, Matrix<float> sums);

// The steps of a network that work on each number by itself. They use only operations that IEEE 754
// rounds correctly, and never fuse two, so every processor gives the same bits. Columns are whole
// blocks.

/// A layer's inputs are bytes, of which this one stands for 1.
constexpr int kActivationUnit = 127;

/// How a layer's integer sums become its outputs: `sum * scales[column] * gain + biases[column]`.
struct Scaling {
  const float* scales;
  const float* biases;
  float gain;
};

/// One step of some LSTM cells, with a row for each sentence. A row of `sums` has the input gates,
/// the forget gates, the candidates and the output gates. With s(t) = t (2 - |t|) between -1 and 1,
/// s(x / 2) stands in for tanh(x), and (1 + s(x / 4)) / 2 for the logistic function.
struct CellStep {
  Matrix<const int32_t> sums;
  Scaling scaling;
  Matrix<const float> cells_before;
  Matrix<float> cells;  // May be the same rows.
};

/// One step of Adam (Kingma and Ba, 2015), with decoupled weight decay.
struct AdamStep {
  float rate;  // With the corrections for bias.
  float first_decay;
  float second_decay;
  float weight_decay;  // The factor that is left.
};

/// The functions for the processor that runs the program.
struct Pointwise {
  void (*scale_sums)(Matrix<const int32_t> sums, Scaling scaling, Matrix<float> outputs);
  void (*step_cells)(const CellStep& step, Matrix<int8_t> outputs);

  // These round `values` times `factor` to the nearest, and saturate.
  void (*to_bytes)(Matrix<const float> values, float factor, Matrix<int8_t> rounded);
  void (*to_shorts)(Matrix<const float> values, float factor, Matrix<int16_t> rounded);
  void (*to_ints)(Matrix<const float> values, float factor, Matrix<int32_t> rounded);

  /// Half of the sum of some rows of `table`, saturated.
  void (*sum_rows)(Matrix<const int8_t> table, std::span<const uint16_t> rows, int8_t* sum);

  // The rest are for learning.

  /// Backpropagates through `step_cells`. `cell_gradients` go from after the step to before it.
  void (*step_cells_back)(const CellStep& step, Matrix<const float> output_gradients,
                          Matrix<float> cell_gradients, Matrix<int16_t> gate_gradients);
  /// `totals` += `sums` times `factor`, where `mask` is not 0.
  void (*add_unmasked)(std::span<const int32_t> sums, const int8_t* mask, float factor,
                       float* totals);
  // These pack each two rows into one. An odd row is paired with zeros.
  void (*pair_bytes)(Matrix<const int8_t> rows, Matrix<Packed> pairs);
  void (*pair_shorts)(Matrix<const int16_t> rows, Matrix<Packed> pairs);
  /// Rounds each column for `multiply_bytes`, and gives the size of its steps.
  void (*pack_weights)(Matrix<const float> weights, Matrix<Packed> packed, float* steps);
  /// Gives the offsets of `multiply_bytes`, and says whether the weights are within its limits.
  bool (*find_offsets)(Matrix<const Packed> packed, Matrix<int32_t> offsets);
  void (*adam)(std::span<const int32_t> gradients, AdamStep step, float* weights, float* means,
               float* squares);
  /// RMSprop with one mean square for a whole row, whose gradient is the sum of `gradients`. That
  /// has 32 bits, and so is exact for 65,536 terms of any size.
  void (*rmsprop)(std::span<const int16_t* const> gradients, AdamStep step,
                  std::span<float> weights, float& square);
};

const Pointwise& pointwise();

}  // namespace arcmix
