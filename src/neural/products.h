// Matrix products. Each gives the same bits with any instructions, and a row of the result depends
// on no other row. The results' columns are whole blocks.
#pragma once

#include "neural/matrix.h"

namespace arcmix {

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

/// The same for floats. Each sum takes its terms in order, and rounds each product and each step.
void add_product(Strided<float> left, Matrix<const float> right, Matrix<float> sums);

}  // namespace arcmix
