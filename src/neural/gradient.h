#pragma once

#include "base/thread_pool.h"
#include "neural/network.h"

namespace arcmix {

/// Backpropagation multiplies every gradient by this, and rounds it to int16 before any product.
/// That clips it at 4.
constexpr float kGradientUnit = 8192;

/// A network, with the transposes of its layers that backpropagation needs.
class TrainedNetwork : public Network {
 public:
  /// The int16 that stands for a weight of 1.
  static constexpr float kTransposeUnit = 2048;

  explicit TrainedNetwork(const NetworkShape& shape);

  /// As `Linear::assign`. Threads may assign different layers at once.
  void assign(size_t index, Matrix<const float> weights, Arena& arena);

  /// The gradients of a layer's inputs from those of its outputs, times kTransposeUnit.
  Matrix<int32_t> backpropagate(size_t index, Matrix<const int16_t> gradients, Arena& arena) const;

 private:
  std::vector<AlignedArray<Packed>> transposes_;
};

/// The gradient of the loss on some sentences. It is in integers, so the sum of several does not
/// depend on how the sentences were shared out.
class alignas(kThreadSpacing) Gradient {
 public:
  explicit Gradient(const NetworkShape& shape);

  /// Adds what follows from a layer's `inputs` and the `gradients` of its outputs.
  void add_to_layer(size_t index, Matrix<const int8_t> inputs, Matrix<const int16_t> gradients,
                    Arena& arena);
  /// For a sum of `rows` of the table.
  void add_to_rows(std::span<const uint16_t> rows, std::span<const int16_t> gradient);

  /// The layers one after another, each as `Linear::assign` takes it. They are kActivationUnit
  /// times kGradientUnit times the gradient, and lack the gain of the layer's inputs.
  std::span<int32_t> of_layers() { return of_layers_.items(); }
  /// For each call of `add_to_rows`: the number of rows, the rows, and the gradient.
  std::vector<int16_t>& of_rows() { return of_rows_; }

 private:
  std::vector<size_t> starts_;
  AlignedArray<int32_t> of_layers_;
  std::vector<int16_t> of_rows_;
};

}  // namespace arcmix
