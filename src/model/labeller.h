#pragma once

#include "features/word_keys.h"
#include "model/class_choice.h"
#include "model/model_file.h"

namespace arcmix {

/// Labels each arc of a finished tree, seeing its head, grandparent, siblings and dependents.
class Labeller {
 public:
  /// `model` must outlive it: the labels that it gives point there.
  explicit Labeller(const Description& model);

  /// Reads the tokens' heads and sets their labels.
  void label(const Words& words, std::span<Token> tokens, const FrozenRows& weights,
             Arena& arena) const;

  /// `gold` has each word's index in the model's labels. Words with the empty label are skipped.
  Findings study(const Words& words, std::span<const Token> tokens, std::span<const uint16_t> gold,
                 const WeightTable& weights, const Handicap& handicap, Arena& arena) const;

 private:
  /// Calls `decide(index, features, scores)` for each word.
  template <class Weights, class Decide>
  void score_each(const Words& words, std::span<const Token> tokens, const Weights& weights,
                  const Handicap& handicap, Arena& arena, Decide decide) const;

  std::span<const uint16_t> choices_for(const Token& token) const {
    return token.head == 0 ? root_labels_ : other_labels_;
  }

  const std::vector<Label>& labels_;
  WordKeys keys_;
  size_t row_size_;
  std::vector<uint16_t> root_labels_;  // As seen in training, so `root` stays with the root.
  std::vector<uint16_t> other_labels_;
};

}  // namespace arcmix
