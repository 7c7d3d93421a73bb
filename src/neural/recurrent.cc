#include "neural/recurrent.h"

#include <cstring>

#include "base/hash.h"

namespace arcmix {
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
