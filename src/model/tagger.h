#pragma once

#include "features/word_keys.h"
#include "model/class_choice.h"
#include "model/tag_set.h"

namespace arcmix {

/// Gives each word its tags and features in one pass from left to right.
class Tagger {
 public:
  /// `model` must outlive it: the tags that it gives point there.
  explicit Tagger(const Description& model);

  /// Each word's index in the model's analyses. With `keep_given`, it agrees with the UPOS and XPOS
  /// that a token already has, if any analysis does.
  std::span<uint16_t> choose(std::span<const Token> tokens, const WeightTable& weights,
                             bool keep_given, Arena& arena) const;

  /// Sets the columns that the model has; with `keep_given`, only where they are empty.
  void assign(std::span<const uint16_t> analyses, std::span<Token> tokens, bool keep_given) const;

  Findings study(std::span<const Token> tokens, std::span<const uint16_t> gold,
                 const WeightTable& weights, const Handicap& handicap, Arena& arena) const;

 private:
  /// Calls `decide(index, spelling features, history features, scores)` for each word, and lets
  /// later words see the analysis that it returns.
  template <class Decide>
  void score_each(std::span<const Token> tokens, const WeightTable& weights,
                  const Handicap& handicap, Arena& arena, Decide decide) const;
  uint16_t best_category(std::span<const Weight> scores, int gold = -1, Weight cost = 0) const;
  uint16_t best_member(std::span<const Weight> scores, size_t category, int gold = -1,
                       Weight cost = 0) const;
  std::optional<uint16_t> best_agreeing(std::span<const Weight> scores, const Token& token) const;

  const Description& model_;
  TagSet tags_;
  WordKeys spelling_keys_;  // These need no tags, so they can be made ahead.
  WordKeys history_keys_;
  AttributeSet attributes_;
  size_t row_size_;
};

}  // namespace arcmix
