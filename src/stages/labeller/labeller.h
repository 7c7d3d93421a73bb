#pragma once

#include "stages/class_choice.h"
#include "stages/labeller/families.h"
#include "stages/labeller/label_bans.h"
#include "stages/stage.h"
#include "weights/best_class.h"

namespace arcmix {

/// Labels each arc of a finished tree, seeing its head, grandparent, siblings and dependents.
class Labeller final : public ClassStage {
 public:
  static constexpr std::string_view kName = "labeller";

  explicit Labeller(const ModelSpec& model);

  void annotate(Batch& batch, Arena& arena) const override;

  /// Reads the tokens' heads and sets their labels, within the model's LabelRules. A word whose
  /// label does not go with its tag may get the tagger's runner-up instead.
  ///
  /// Labels that `given` has are above the rules: the others must go with them, and the caller puts
  /// them back. `margins` are set for the others. Either may be empty.
  void label(const Words& words, std::span<Token> tokens, const Inventory& inventory, Arena& arena,
             std::span<const Token> given = {}, std::span<ArcMargins> margins = {},
             const Encoding& encoding = {}) const;

  /// Calls `decide(index, features, scores)` for each word.
  template <class Weights, class Decide>
  void score_each(const Words& words, std::span<const Token> tokens, const Weights& weights,
                  const Regularisation& regularisation, Arena& arena, Decide decide) const;

  /// For `best_class`: the index of each label that a word may have, and kNoClass for the others.
  using Choices = std::vector<int32_t>;
  const Choices& choices_for(const Token& token) const {
    return token.head == 0 ? root_labels_ : other_labels_;
  }

 private:
  struct Option {
    int64_t loss;  // The negative of its score.
    uint16_t label;
    auto operator<=>(const Option&) const = default;
  };

  /// Before any label is chosen.
  LabelBans bans_around(std::span<const Token> given, std::span<const Token> tokens,
                        Arena& arena) const;
  bool breaks_a_rule(std::span<const Token> tokens, std::span<const Token> given,
                     std::span<const uint16_t> labels, Arena& arena) const;
  void obey_rules(const Words& words, std::span<Token> tokens, std::span<const Token> given,
                  std::span<const int64_t> leads, std::span<uint16_t> labels, ClassScores& lstm,
                  Arena& arena) const;
  /// Scores one word again, and gives its best labels in order.
  std::span<Option> options_for(const Words& words, const Surroundings& around, const Token& token,
                                ClassScores& lstm, Arena& arena) const;
  const LabelRules::Ranks& banned_by_tags(const Tags& tags) const {
    return rules_.banned_by(LabelRules::kOwnTag, rules_.rank_of_tag(tags[Attribute::kCoarse]));
  }

  const std::vector<Label>& labels_;
  LabelRules rules_;
  WordKeys keys_;
  Choices root_labels_;  // As seen in training, so `root` stays with the root.
  Choices other_labels_;
};

template <class Weights, class Decide>
void Labeller::score_each(const Words& words, std::span<const Token> tokens, const Weights& weights,
                          const Regularisation& regularisation, Arena& arena, Decide decide) const {
  const Families families(tokens, arena);
  const std::span<Weight> scores = arena.allocate<Weight>(std::max(row_size(), kClassBlock));
  const auto features_of = [&](size_t i) {
    return keys_.of(words, families.around(words, i + 1), arena);
  };
  RowsAhead ahead(tokens.size(), features_of, weights, row_size(), regularisation, arena);
  for (size_t i = 0; i < tokens.size(); ++i, ahead.advance()) {
    std::ranges::fill(scores, 0);
    weights.add_rows(ahead.rows(), scores.first(row_size()));
    decide(i, ahead.features(), scores);
  }
}

}  // namespace arcmix
