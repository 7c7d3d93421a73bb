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

/// A word's features, with their weights on the way from memory.
struct Evidence {
  std::span<const Key> features;
  WeightTable::Rows rows;
};

inline Evidence gather(std::span<Key> features, const WeightTable& weights, size_t row_size,
                       const Handicap& handicap, Arena& arena) {
  if (handicap.hidden_count > 0) {
    handicap.hide(features);
    features = {features.begin(), std::remove(features.begin(), features.end(), kNoKey)};
  }
  return {features, weights.find_rows(features, row_size, arena)};
}

/// Calls `decide(i, evidence_for(i))` for each word, gathering evidence a word ahead so that
/// waiting for memory overlaps with work.
template <class EvidenceFor, class Decide>
void for_each_word_ahead(size_t words, EvidenceFor evidence_for, Decide decide) {
  Evidence next = evidence_for(0);
  for (size_t i = 0; i < words; ++i) {
    const Evidence current = next;
    if (i + 1 < words) next = evidence_for(i + 1);
    decide(i, current);
  }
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

/// The one of `choices` with the best `score_of`; the lowest wins a tie.
template <class ScoreOf>
uint16_t best_choice(std::span<const uint16_t> choices, ScoreOf score_of) {
  int64_t best = INT64_MIN;  // A score with its choice in the low bits, so one maximum finds both.
  for (const uint16_t choice : choices) {
    best = std::max(best, int64_t{score_of(choice)} * 65536 + (UINT16_MAX - choice));
  }
  return static_cast<uint16_t>(~best);
}

}  // namespace arcmix
