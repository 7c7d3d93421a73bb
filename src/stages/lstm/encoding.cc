#include "stages/lstm/encoding.h"

namespace arcmix {
namespace {

Matrix<int8_t> half_of(Matrix<int8_t> both, size_t direction) {
  return both.some_columns(direction * both.columns / 2, both.columns / 2);
}

/// Longer arcs are all alike.
constexpr ptrdiff_t kLongArc = 17;

/// By the head's position less the dependent's, plus kLongArc.
constexpr auto kLengthClasses = [] {
  constexpr std::array<ptrdiff_t, 6> kLongestOfClass{1, 2, 3, 5, 9, kLongArc - 1};
  std::array<uint8_t, 2 * kLongArc + 1> classes{};
  for (ptrdiff_t length = 1; length <= kLongArc; ++length) {
    const auto rank = std::ranges::lower_bound(kLongestOfClass, length) - kLongestOfClass.begin();
    classes[kLongArc - length] = static_cast<uint8_t>(2 * rank + 1);
    classes[kLongArc + length] = static_cast<uint8_t>(2 * rank + 2);
  }
  return classes;
}();

}  // namespace

BiLstm::BiLstm(const SentenceGroup& group, const Dropout& dropout, bool learns)
    : group_(group), dropout_(dropout) {
  for (size_t layer = 0; layer < recurrences_.size(); ++layer) {
    recurrences_[layer] = {layer, static_cast<Recurrence::Direction>(layer % 2), group, dropout,
                           learns};
  }
}

Matrix<int8_t> BiLstm::run(const Network& network, Matrix<const int8_t> inputs, Arena& arena) {
  const size_t columns = network.layer(0).outputs() / 2;
  const Matrix<int8_t> lower(inputs.rows, columns, arena);
  const Matrix<int8_t> states(inputs.rows, columns, arena);
  for (size_t i = 0; i < 2; ++i) recurrences_[i].run(network, inputs, half_of(lower, i), arena);
  for (size_t i = 0; i < 2; ++i) recurrences_[2 + i].run(network, lower, half_of(states, i), arena);
  std::transform(lower.data, lower[lower.rows], states.data, states.data,
                 [](int8_t one, int8_t other) { return (one + other + 1) >> 1; });
  state_masks_ = dropout_.masks(kTagLayer, columns, arena);
  for (size_t sentence = 0; sentence < state_masks_.rows; ++sentence) {
    const Matrix<int8_t> own = group_.rows_of(sentence, states);
    for (size_t i = 0; i < own.rows; ++i) apply_mask(own.row(i), state_masks_[sentence]);
  }
  return states;
}

Matrix<float> BiLstm::backpropagate(const TrainedNetwork& network, Matrix<float> sum_gradients,
                                    Gradient& gradient, Arena& arena) const {
  const size_t width = sum_gradients.columns / 2;
  const Matrix<float> of_lower(sum_gradients.rows, 2 * width, arena);
  for (size_t sentence = 0, word = 0; sentence < group_.size(); ++sentence) {
    const int8_t* mask = state_masks_[sentence];
    for (const float gain = dropout_.gain(); word < group_.starts[sentence + 1]; ++word) {
      float* own = sum_gradients[word];
      for (size_t i = 0; i < 2 * width; ++i) own[i] *= static_cast<float>(-mask[i]) * gain;
      std::ranges::copy(sum_gradients.row(word), of_lower[word]);
    }
  }
  const auto of_inputs =
      Matrix<float>::zeros(of_lower.rows, network.layer(0).inputs() - width, arena);
  for (size_t layer = recurrences_.size(); layer-- > 0;) {
    const bool is_upper = layer >= 2;
    recurrences_[layer].backpropagate(
        network, (is_upper ? sum_gradients : of_lower).some_columns(layer % 2 * width, width),
        is_upper ? of_lower : of_inputs, gradient, arena);
  }
  return of_inputs;
}

size_t ArcVectors::length_class(size_t head, size_t dependent) {
  const auto offset = static_cast<ptrdiff_t>(head - dependent);
  return head == 0 ? 0 : kLengthClasses[std::clamp(offset, -kLongArc, kLongArc) + kLongArc];
}

ArcVectors::ArcVectors(Matrix<float> outputs) {
  const size_t size = outputs.columns / 2 - kLengths;
  heads = outputs.some_columns(0, size);
  dependents = outputs.some_columns(size, size);
  head_lengths = outputs.some_columns(2 * size, kLengths);
  dependent_lengths = outputs.some_columns(2 * size + kLengths, kLengths);
}

Matrix<float> ArcVectors::scores(Arena& arena) const {
  const size_t words = heads.rows;
  const auto all = Matrix<float>::zeros(words, whole_blocks(words + 1), arena);
  const Arena::Scope scope(arena);
  const auto by_column = Matrix<float>::zeros(heads.columns, all.columns, arena);
  for (size_t head = 1; head <= words; ++head) {
    for (size_t i = 0; i < heads.columns; ++i) by_column[i][head] = heads[head - 1][i];
  }
  for (size_t word = 1; word <= words; ++word) {
    const float* own = dependent_lengths[word - 1];
    all[word - 1][0] = own[length_class(0, word)];
    for (size_t head = 1; head <= words; ++head) {
      const size_t length = length_class(head, word);
      all[word - 1][head] = own[length] + head_lengths[head - 1][length];
    }
  }
  add_product({dependents.data, dependents.stride, 1}, by_column, all);
  return all;
}

Matrix<int8_t> states_of_heads(std::span<const Token> words, Matrix<const int8_t> sentence,
                               Arena& arena) {
  const auto states = Matrix<int8_t>::zeros(words.size(), sentence.columns, arena);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].head > 0) std::ranges::copy(sentence.row(words[i].head - 1), states[i]);
  }
  return states;
}

Matrix<int8_t> label_inputs(Matrix<const float> heads, Matrix<const float> dependents,
                            Arena& arena) {
  const size_t size = heads.columns;
  const Matrix<int8_t> inputs(heads.rows, kLabelInputKinds * size, arena);
  const Arena::Scope scope(arena);
  const Matrix<float> row(1, inputs.columns, arena);
  for (size_t arc = 0; arc < inputs.rows; ++arc) {
    const float* __restrict head = heads[arc];
    const float* __restrict dependent = dependents[arc];
    for (size_t i = 0; i < size; ++i) {
      row.data[i] = std::max(head[i] + dependent[i], 0.0F);
      row.data[size + i] = dependent[i];
      row.data[2 * size + i] = head[i] * dependent[i];
    }
    pointwise().to_bytes(row, kActivationUnit / kLabelInputGain, inputs.some_rows(arc, 1));
  }
  return inputs;
}

ArcMatrix Encoding::score_arcs(ScoreScale scale, Arena& arena) const {
  const ArcMatrix arcs(states.rows, kImpossible, arena);
  const Arena::Scope scope(arena);
  const Matrix<const float> bits =
      ArcVectors(network->layer(kArcLayer).apply(states, gain, arena)).scores(arena);
  const Matrix<Score> scores(bits.rows, bits.columns, arena);
  pointwise().to_ints(bits, kOne, scores);
  for (size_t word = 1; word <= arcs.words(); ++word) {
    const std::span<Score> own = scores.row(word - 1).first(arcs.words() + 1);
    own[word] = own[0];
    Score best = own[0];
    for (const Score score : own) best = std::max(best, score);
    std::ranges::transform(own, arcs.heads_of(word).begin(),
                           [=](Score score) { return scale.of_part(score - best); });
    arcs.at(word, word) = kImpossible;
  }
  return arcs;
}

ClassScores::ClassScores(const Encoding& encoding, size_t classes, float factor, Arena& arena)
    : encoding_(encoding),
      classes_(classes),
      factor_(factor),
      window_(std::min(kWindow, encoding.states.rows), whole_blocks(classes), arena) {}

ClassScores ClassScores::of_tags(const Encoding& encoding, size_t classes, Weight unit,
                                 Arena& arena) {
  return {encoding, classes, static_cast<float>(encoding.shares.tags) / static_cast<float>(unit),
          arena};
}

ClassScores ClassScores::of_labels(const Encoding& encoding, std::span<const Token> tokens,
                                   size_t classes, Weight unit, Arena& arena) {
  ClassScores scores(encoding, classes,
                     static_cast<float>(encoding.shares.labels) / static_cast<float>(unit), arena);
  scores.tree_ = tokens;
  return scores;
}

void ClassScores::add_to(size_t word, std::span<Weight> scores, Arena& arena) {
  if (encoding_.empty()) return;
  if (const size_t first = word - word % kWindow; std::exchange(first_, first) != first) {
    score_window(arena);
  }
  const Weight* own = window_[word - first_];
  std::transform(own, own + classes_, scores.begin(), scores.begin(), std::plus());
}

void ClassScores::score_window(Arena& arena) const {
  const Arena::Scope scope(arena);
  const auto& [network, all_states, gain, shares] = encoding_;
  const size_t words = std::min(kWindow, all_states.rows - first_);
  const Matrix<const int8_t> states = all_states.some_rows(first_, words);
  if (tree_.empty()) {
    return pointwise().to_ints(network->layer(kTagLayer).apply(states, gain, arena), factor_,
                               window_);
  }
  const Matrix<const int8_t> of_heads =
      states_of_heads(tree_.subspan(first_, words), all_states, arena);
  const Matrix<const float> heads = network->layer(kHeadLayer).apply(of_heads, gain, arena);
  const Matrix<const int8_t> inputs =
      label_inputs(heads, network->layer(kDependentLayer).apply(states, gain, arena), arena);
  pointwise().to_ints(network->layer(kLabelLayer).apply(inputs, kLabelInputGain, arena), factor_,
                      window_);
}

}  // namespace arcmix
