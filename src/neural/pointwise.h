// The steps of a network that work on each number by itself. They use only operations that IEEE 754
// rounds correctly, and never fuse two, so every processor gives the same bits. Columns are whole
// blocks.
#pragma once

#include "neural/products.h"

namespace arcmix {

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
  /// RMSprop with one mean square for a whole row, whose gradient is the sum of `gradients`.
  void (*rmsprop)(std::span<const int16_t* const> gradients, AdamStep step,
                  std::span<float> weights, float& square);
};

const Pointwise& pointwise();

}  // namespace arcmix
