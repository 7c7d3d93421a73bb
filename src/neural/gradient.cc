#include "neural/gradient.h"

#include <cstring>

namespace arcmix {

TrainedNetwork::TrainedNetwork(const NetworkShape& shape) : Network(shape) {
  for (const auto [inputs, outputs] : shape.layers) {
    transposes_.emplace_back(outputs / 2 * odd_stride(inputs));
  }
}

void TrainedNetwork::assign(size_t index, Matrix<const float> weights, Arena& arena) {
  layer(index).assign(weights);
  const size_t inputs = layer(index).inputs();
  const Arena::Scope scope(arena);
  const Matrix<int16_t> rounded(kColumnBlock, weights.columns, arena);
  const Matrix<Packed> transpose(transposes_[index].data(), weights.columns / 2, inputs,
                                 odd_stride(inputs));
  for (size_t first = 0; first < inputs; first += kColumnBlock) {
    pointwise().to_shorts(weights.some_rows(first, kColumnBlock), kTransposeUnit, rounded);
    for (size_t pair = 0; pair < transpose.rows; ++pair) {
      for (size_t i = 0; i < kColumnBlock; ++i) {
        std::memcpy(transpose[pair] + first + i, rounded[i] + 2 * pair, sizeof(Packed));
      }
    }
  }
}

Matrix<int32_t> TrainedNetwork::backpropagate(size_t index, Matrix<const int16_t> gradients,
                                              Arena& arena) const {
  const size_t inputs = layer(index).inputs();
  const auto sums = Matrix<int32_t>::zeros(gradients.rows, inputs, arena);
  add_product({reinterpret_cast<const Packed*>(gradients.data), gradients.stride / 2, 1},
              {transposes_[index].data(), gradients.columns / 2, inputs, odd_stride(inputs)}, sums);
  return sums;
}

Gradient::Gradient(const NetworkShape& shape) : of_layers_(shape.layer_weights()) {
  size_t start = 0;
  for (const LayerShape layer : shape.layers) {
    starts_.push_back(std::exchange(start, start + layer.weights()));
  }
}

void Gradient::add_to_layer(size_t index, Matrix<const int8_t> inputs,
                            Matrix<const int16_t> gradients, Arena& arena) {
  const Arena::Scope scope(arena);
  const size_t pairs = (inputs.rows + 1) / 2;
  const Matrix<Packed> left(pairs, odd_stride(inputs.columns + kColumnBlock), arena);
  const Matrix<Packed> right = Matrix<Packed>(pairs, odd_stride(gradients.columns), arena)
                                   .some_columns(0, gradients.columns);
  pointwise().pair_bytes(inputs, left);
  pointwise().pair_shorts(gradients, right);
  // The biases are the weights of a further input that is always 1.
  for (size_t pair = 0; pair < pairs; ++pair) {
    left[pair][inputs.columns] = kActivationUnit << 16 | kActivationUnit;
  }
  add_product({left.data, 1, left.stride}, right,
              {of_layers_.data() + starts_[index], inputs.columns + 1, gradients.columns});
}

void Gradient::add_to_rows(std::span<const uint16_t> rows, std::span<const int16_t> gradient) {
  of_rows_.push_back(static_cast<int16_t>(rows.size()));
  of_rows_.insert(of_rows_.end(), rows.begin(), rows.end());
  of_rows_.insert(of_rows_.end(), gradient.begin(), gradient.end());
}

}  // namespace arcmix
