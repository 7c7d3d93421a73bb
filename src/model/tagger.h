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
  std::span<uint16_t> choose(std::span<const Token> tokens, const FrozenRows& weights,
                             bool keep_given, Arena& arena) const;

  /// Sets the columns that the model has; with `keep_given`, only where they are empty.
  void assign(std::span<const uint16_t> analyses, std::span<Token> tokens, bool keep_given) const;

  /// Words without tags are skipped.
  Findings study(std::span<const Token> tokens, std::span<const uint16_t> gold,
                 const WeightTable& weights, const Handicap& handicap, Arena& arena) const;

 private:
  /// Calls `decide(index, spelling features, history features, scores)` for each word, and lets
  /// later words see the analysis that it returns.
  template <class Weights, class Decide>
  void score_each(std::span<const Token> tokens, const Weights& weights, const Handicap& handicap,
                  Arena& arena, Decide decide) const;
  uint16_t best_analysis(std::span<const Weight> scores) const;
  std::optional<uint16_t> best_agreeing(std::span<const Weight> scores, const Token& token) const;

  const Description& model_;
  TagSet tags_;
  WordKeys spelling_keys_;  // These need no tags, so they can be made ahead.
  WordKeys history_keys_;
  AttributeSet attributes_;
  size_t row_size_;
};

}  // namespace arcmix
