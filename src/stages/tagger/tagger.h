#pragma once

#include "features/word_keys.h"
#include "stages/class_choice.h"
#include "stages/stage.h"
#include "stages/tagger/tag_set.h"

namespace arcmix {

/// Gives each word its tags and features in one pass from left to right.
class Tagger final : public ClassStage {
 public:
  static constexpr std::string_view kName = "tagger";

  explicit Tagger(const ModelSpec& model);

  static Record settings_for(std::vector<std::string> components) {
    return {{"components", std::move(components)}};
  }
  /// The names of a row's classes; see TagSet.
  static const std::vector<std::string>& components_of(const ModelSpec& model) {
    return model.settings_of(kName).get<std::vector<std::string>>("components");
  }

  /// Tags the sentences that lack any tag, or with `retag` all.
  void annotate(Batch& batch, Arena& arena) const override;

  /// With `keep_given`, fills only the tags that are missing, in agreement with the others.
  void tag(std::span<Token> tokens, bool keep_given, Arena& arena) const;

  /// Each word's index in the model's analyses. With `keep_given`, it agrees with the UPOS and XPOS
  /// that a token already has, if any analysis does.
  std::span<uint16_t> choose(std::span<const Token> tokens, bool keep_given, Arena& arena) const;

  /// Sets the columns that the model has; with `keep_given`, only where they are empty.
  void assign(std::span<const uint16_t> analyses, std::span<Token> tokens, bool keep_given) const;

  /// Calls `decide(index, spelling features, history features, scores)` for each word, and lets
  /// later words see the analysis that it returns.
  template <class Weights, class Decide>
  void score_each(std::span<const Token> tokens, const Weights& weights,
                  const Regularisation& regularisation, Arena& arena, Decide decide) const;

  uint16_t best_analysis(std::span<const Weight> scores) const;
  const TagSet& tag_set() const { return tags_; }

 private:
  std::optional<uint16_t> best_agreeing(std::span<const Weight> scores, const Token& token) const;

  const ModelSpec& model_;
  TagSet tags_;
  WordKeys spelling_keys_;  // These need no tags, so they can be made ahead.
  WordKeys history_keys_;
  AttributeSet attributes_;
};

template <class Weights, class Decide>
void Tagger::score_each(std::span<const Token> tokens, const Weights& weights,
                        const Regularisation& regularisation, Arena& arena, Decide decide) const {
  Words words(tokens, TagSchema(), attributes_, arena);
  words.drop_forms(regularisation.word_dropout, regularisation.dropped_from);
  const std::span<Weight> scores =
      arena.filled<Weight>(row_size() + 1, 0);  // As TagSet wants them.
  const std::span<Weight> row = scores.first(row_size());
  const auto spelling_of = [&](size_t i) {
    return spelling_keys_.of(words, {words, i + 1}, arena);
  };
  RowsAhead ahead(tokens.size(), spelling_of, weights, row_size(), regularisation, arena);
  for (size_t i = 0; i < tokens.size(); ++i) {
    // The history's keys wait for the last word's tag, so other work goes between their steps.
    const std::span<const Key> history = drop_and_prefetch(
        history_keys_.of(words, {words, i + 1}, arena), weights, row_size(), regularisation);
    std::ranges::fill(row, 0);
    weights.add_rows(ahead.rows(), row);
    const auto history_rows = weights.find_rows(history, row_size(), arena);
    const std::span<const Key> spelling = ahead.features();
    ahead.advance();
    weights.add_rows(history_rows, row);
    const uint16_t chosen = decide(i, spelling, history, scores);
    words[static_cast<ptrdiff_t>(i + 1)].copy_tags(tags_.member(chosen).tags);
  }
}

}  // namespace arcmix
