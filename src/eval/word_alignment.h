#pragma once

#include <vector>

#include "eval/passage.h"

namespace arcmix {

/// Pairs the words of two passages, as the CoNLL 2018 shared task defines it. Words pair if they
/// are the same span of text; around multiword tokens, by the longest common subsequence of
/// their forms in lower case.
class WordAlignment {
 public:
  static constexpr size_t kUnpaired = SIZE_MAX - 1;

  /// They must have the same text, or else the same words, which then pair in order.
  WordAlignment(const Passage& gold, const Passage& system);

  size_t system_word(size_t gold_word) const { return of_gold_[gold_word]; }
  /// The root stays the root.
  size_t gold_word(size_t system_word) const {
    return system_word == PlacedWord::kOnRoot ? system_word : of_system_[system_word];
  }

 private:
  /// The next word on each side.
  struct Cursor {
    size_t gold = 0;
    size_t system = 0;
  };

  Cursor pair_around_multiword(Cursor from);
  void pair_by_form(Cursor from, Cursor to);
  void pair(size_t gold_word, size_t system_word);

  const Passage& gold_;
  const Passage& system_;
  std::vector<size_t> of_gold_;
  std::vector<size_t> of_system_;
};

}  // namespace arcmix
