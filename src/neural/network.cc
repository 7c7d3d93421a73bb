#include "neural/network.h"

#include <cmath>
#include <cstring>

#include "base/hash.h"
#include "base/record.h"

namespace arcmix {

size_t NetworkShape::layer_weights() const {
  size_t count = 0;
  for (const LayerShape layer : layers) count += layer.weights();
  return count;
}

size_t NetworkShape::bytes() const {
  size_t count = rows * row_width;
  for (const auto [inputs, outputs] : layers) count += (inputs + 2 * sizeof(float)) * outputs;
  return count;
}

Linear::Linear(LayerShape shape)
    : shape_(shape),
      packed_(shape.inputs / 4 * odd_stride(shape.outputs)),
      offsets_((runs_in(shape.inputs / 4) + 1) * shape.outputs),
      scales_(shape.outputs),
      biases_(shape.outputs) {}

void Linear::assign(Matrix<const float> weights, size_t first_output) {
  const std::span<float> scales = scales_.items().subspan(first_output, weights.columns);
  pointwise().pack_weights(weights.some_rows(0, inputs()),
                           packed().some_columns(first_output, weights.columns), scales.data());
  find_offsets(first_output, weights.columns);
  for (float& scale : scales) scale /= kActivationUnit;
  std::ranges::copy(weights.row(inputs()), biases_.data() + first_output);
}

bool Linear::find_offsets(size_t first_output, size_t count) {
  const Matrix<int32_t> offsets(offsets_.data(), runs_in(inputs() / 4) + 1, outputs());
  return pointwise().find_offsets(packed().some_columns(first_output, count),
                                  offsets.some_columns(first_output, count));
}

float Linear::weight(size_t input, size_t output) const {
  if (input == inputs()) return biases_.data()[output];
  const Packed four = packed()[input / 4][output];
  return static_cast<int8_t>(four >> input % 4 * 8) * scales_.data()[output] * kActivationUnit;
}

Matrix<float> Linear::apply(Matrix<const int8_t> from, float gain, Arena& arena) const {
  const Matrix<float> result(from.rows, outputs(), arena);
  const Arena::Scope scope(arena);
  constexpr size_t kRowsAtOnce = 12;  // Their sums stay in the first-level cache.
  const Matrix<int32_t> sums(kRowsAtOnce, outputs(), arena);
  for (size_t first = 0; first < from.rows; first += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, from.rows - first);
    multiply(from.some_rows(first, count), sums.some_rows(0, count));
    pointwise().scale_sums(sums.some_rows(0, count), scaling(gain), result.some_rows(first, count));
  }
  return result;
}

template <class Self, class Visit>
void Network::for_each_part(Self& network, Visit visit) {
  visit(network.table_.items());
  for (auto& layer : network.layers_) {
    for (size_t row = 0; row < layer.packed().rows; ++row) visit(layer.packed().row(row));
    visit(layer.scales_.items());
    visit(layer.biases_.items());
  }
}

Network::Network(const NetworkShape& shape)
    : rows_(shape.rows),
      row_width_(shape.row_width),
      table_(shape.rows * shape.row_width),
      layers_(shape.layers.begin(), shape.layers.end()) {}

Network::Network(const NetworkShape& shape, std::span<const uint8_t> bytes) {
  Record::require(bytes.size() == shape.bytes(), "network");
  *this = Network(shape);
  for_each_part(*this, [&](auto part) {
    std::copy_n(bytes.begin(), part.size_bytes(), reinterpret_cast<uint8_t*>(part.data()));
    bytes = bytes.subspan(part.size_bytes());
  });
  // Within this limit no output is infinite or undefined.
  const auto is_sound = [](float number) { return std::abs(number) < 1e4F; };
  for (Linear& layer : layers_) {
    Record::require(layer.find_offsets(0, layer.outputs()) &&
                        std::ranges::all_of(layer.scales_.items(), is_sound) &&
                        std::ranges::all_of(layer.biases_.items(), is_sound),
                    "network");
  }
}

std::vector<uint8_t> Network::to_bytes() const {
  size_t size = 0;
  for_each_part(*this, [&](auto part) { size += part.size_bytes(); });
  std::vector<uint8_t> bytes;
  bytes.reserve(size);
  for_each_part(*this, [&](auto part) {
    const auto* first = reinterpret_cast<const uint8_t*>(part.data());
    bytes.insert(bytes.end(), first, first + part.size_bytes());
  });
  return bytes;
}

TrainedNetwork::TrainedNetwork(const NetworkShape& shape) : Network(shape) {
  for (const auto [inputs, outputs] : shape.layers) {
    transposes_.emplace_back(outputs / 2 * odd_stride(inputs));
  }
}

void TrainedNetwork::assign(size_t index, Matrix<const float> weights, size_t first_output,
                            Arena& arena) {
  layer(index).assign(weights, first_output);
  const size_t inputs = layer(index).inputs();
  const Arena::Scope scope(arena);
  const Matrix<int16_t> rounded(kColumnBlock, weights.columns, arena);
  const Matrix<Packed> transpose(transposes_[index].data() + first_output / 2 * odd_stride(inputs),
                                 weights.columns / 2, inputs, odd_stride(inputs));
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

namespace {

constexpr uint32_t kLargeSum = 1 << 29;
constexpr size_t kPairsThatFit = (INT32_MAX - kLargeSum) / (2 * kActivationUnit * -INT16_MIN);

}  // namespace

void set_aside_large(std::span<int32_t> sums, size_t first, std::vector<LargeSum>& large) {
  const auto excess = [](int32_t sum) {
    return (static_cast<uint32_t>(sum) + kLargeSum) / (2 * kLargeSum);
  };
  uint32_t any = 0;
  for (const int32_t sum : sums) any |= excess(sum);
  for (size_t i = 0; any != 0 && i < sums.size(); ++i) {
    if (excess(sums[i]) != 0)
      large.push_back({static_cast<uint32_t>(first + i), std::exchange(sums[i], 0)});
  }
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
  const Matrix<int32_t> sums(of_layers_.data() + starts_[index], inputs.columns + 1,
                             gradients.columns);
  for (size_t first = 0; first < pairs; first += kPairsThatFit) {
    add_product({left[first], 1, left.stride},
                right.some_rows(first, std::min(kPairsThatFit, pairs - first)), sums);
    set_aside_large({sums.data, sums.rows * sums.columns}, starts_[index], large_sums_);
  }
}

void Gradient::add_to_rows(std::span<const uint16_t> rows, std::span<const int16_t> gradient) {
  of_rows_.push_back(static_cast<int16_t>(rows.size()));
  of_rows_.insert(of_rows_.end(), rows.begin(), rows.end());
  of_rows_.insert(of_rows_.end(), gradient.begin(), gradient.end());
}

namespace {

/// Rows are short, so a few vector moves beat a call of `memcpy`.
void copy_blocks(std::span<const int8_t> from, int8_t* to) {
  for (size_t i = 0; i < from.size(); i += kColumnBlock) {
    std::memcpy(to + i, &from[i], kColumnBlock);
  }
}

}  // namespace

Matrix<const int8_t> Dropout::masks(size_t layer, size_t inputs, Arena& arena) const {
  const Matrix<int8_t> all(seeds.size(), inputs, arena);
  for (size_t sentence = 0; sentence < seeds.size(); ++sentence) {
    for (size_t first = 0; first < inputs; first += sizeof(uint64_t)) {
      uint64_t bytes = hash_number(layer << 32 | first, seeds[sentence]);
      for (size_t i = first; i < first + sizeof bytes; ++i, bytes >>= 8) {
        all[sentence][i] = bytes % 256 * 100 < percent * 256 ? 0 : -1;
      }
    }
  }
  return all;
}

void apply_mask(std::span<int8_t> inputs, const int8_t* mask) {
  std::transform(inputs.begin(), inputs.end(), mask, inputs.begin(), std::bit_and());
}

Recurrence::Recurrence(size_t layer, Direction direction, const SentenceGroup& group,
                       const Dropout& dropout, bool learns)
    : layer_(layer), direction_(direction), group_(group), dropout_(dropout), learns_(learns) {}

size_t Recurrence::sentences_at(size_t step) const {
  size_t count = group_.size();
  while (count > 0 && group_.length_of(count - 1) <= step) --count;
  return count;
}

void Recurrence::run(const Network& network, Matrix<const int8_t> inputs, Matrix<int8_t> outputs,
                     Arena& arena) {
  const Linear& gates = network.layer(layer_);
  const size_t width = outputs.columns;
  const size_t rows = learns_ ? group_.words() : group_.size();
  masks_ = dropout_.masks(layer_, gates.inputs(), arena);
  joined_ = {rows, gates.inputs(), arena};
  sums_ = {rows, gates.outputs(), arena};
  cells_ = {group_.size() + rows, width, arena};
  std::fill_n(cells_.data, group_.size() * width, 0.0F);
  const auto latest = Matrix<int8_t>::zeros(group_.size(), width, arena);

  Matrix<const float> cells_before = cells_;
  for (size_t step = 0, first = 0; step < group_.length_of(0); ++step) {
    const size_t count = sentences_at(step);
    const Matrix<int8_t> joined = joined_.some_rows(first, count);
    for (size_t sentence = 0; sentence < count; ++sentence) {
      copy_blocks(inputs.row(word_at(step, sentence)), joined[sentence]);
      copy_blocks(latest.row(sentence), joined[sentence] + inputs.columns);
      if (!masks_.empty()) apply_mask(joined.row(sentence), masks_[sentence]);
    }
    const Matrix<int32_t> sums = sums_.some_rows(first, count);
    const Matrix<float> cells = cells_.some_rows(group_.size() + first, count);
    gates.multiply(joined, sums);
    pointwise().step_cells({sums, gates.scaling(dropout_.gain()), cells_before, cells}, latest);
    for (size_t sentence = 0; sentence < count; ++sentence) {
      copy_blocks(latest.row(sentence), outputs[word_at(step, sentence)]);
    }
    cells_before = cells;
    if (learns_) first += count;
  }
}

void Recurrence::backpropagate(const TrainedNetwork& network, Matrix<const float> output_gradients,
                               Matrix<float> input_gradients, Gradient& gradient,
                               Arena& arena) const {
  const Arena::Scope scope(arena);
  const Linear& gates = network.layer(layer_);
  const size_t width = output_gradients.columns;
  const size_t inputs = input_gradients.columns;
  const float factor = dropout_.gain() / TrainedNetwork::kTransposeUnit;
  const Matrix<int16_t> of_gates(group_.words(), gates.outputs(), arena);
  const Matrix<float> of_outputs(group_.size(), width, arena);
  const auto of_cells = Matrix<float>::zeros(group_.size(), width, arena);

  Matrix<int32_t> of_joined;  // In the step after.
  for (size_t step = group_.length_of(0), first = group_.words(); step-- > 0;) {
    const size_t count = sentences_at(step);
    first -= count;
    for (size_t sentence = 0; sentence < count; ++sentence) {
      std::ranges::copy(output_gradients.row(word_at(step, sentence)), of_outputs[sentence]);
      if (sentence >= of_joined.rows) continue;
      pointwise().add_unmasked(of_joined.row(sentence).subspan(inputs), masks_[sentence] + inputs,
                               factor, of_outputs[sentence]);
    }
    const size_t before = step == 0 ? 0 : group_.size() + first - sentences_at(step - 1);
    pointwise().step_cells_back(
        {sums_.some_rows(first, count), gates.scaling(dropout_.gain()),
         cells_.some_rows(before, count), cells_.some_rows(group_.size() + first, count)},
        of_outputs, of_cells, of_gates.some_rows(first, count));
    of_joined = network.backpropagate(layer_, of_gates.some_rows(first, count), arena);
    for (size_t sentence = 0; sentence < count; ++sentence) {
      pointwise().add_unmasked(of_joined.row(sentence).first(inputs), masks_[sentence], factor,
                               input_gradients[word_at(step, sentence)]);
    }
  }
  gradient.add_to_layer(layer_, joined_, of_gates, arena);
}

}  // namespace arcmix
