// What the tagger and the labeller share: choosing among classes by rows of weights.
#pragma once

#include "weights/sparse_update.h"
#include "weights/weight_table.h"

namespace arcmix {

/// What a stage found wrong in one sentence.
struct Findings {
  std::span<const Mistake> mistakes;
  size_t wrong_words;
};

/// The features that the handicap leaves, moved to the front.
inline std::span<Key> visible_features(std::span<Key> features, const Handicap& handicap) {
  handicap.hide(features);
  return {features.begin(), std::remove(features.begin(), features.end(), kNoKey)};
}

/// The keys of the weights that `features` give to each of `classes`.
inline std::span<Key> class_keys(std::span<const Key> features, std::span<const uint16_t> classes,
                                 size_t row_size, Arena& arena) {
  BoundedList<Key> keys(arena, features.size() * classes.size());
  for (const Key feature : features) {
    for (const uint16_t index : classes) keys.push_back(class_key(feature, index, row_size));
  }
  return keys.items();
}

/// The first of `choices` with the best `score_of`.
template <class ScoreOf>
uint16_t best_choice(std::span<const uint16_t> choices, ScoreOf score_of) {
  uint16_t best = choices.front();
  int64_t best_score = INT64_MIN;
  for (const uint16_t choice : choices) {
    const int64_t score = score_of(choice);
    best = score > best_score ? choice : best;
    best_score = std::max(score, best_score);
  }
  return best;
}

}  // namespace arcmix
