#pragma once

#include "stages/labeller/label_rules.h"

namespace arcmix {

/// The labels that the rules leave to each word of one tree, as its words get theirs one by one.
class LabelBans {
 public:
  LabelBans(const LabelRules& rules, std::span<const Token> tokens, Arena& arena)
      : rules_(rules),
        tokens_(tokens),
        by_dependents_(arena.filled<LabelRules::Ranks>(tokens.size() + 1, {})),
        below_(arena.filled<LabelRules::Ranks>(tokens.size() + 1, {})) {}

  /// Those that the word at `index` may not have, by its place in the tree.
  LabelRules::Ranks of(size_t index) const {
    const size_t head = tokens_[index].head;
    if (head == 0) return by_dependents_[index + 1];
    return by_dependents_[index + 1] | below_[head] |
           rules_.banned_by(LabelRules::kSideOfHead, head <= index ? 1 : 0);
  }

  void settle(size_t index, uint16_t label) {
    const uint8_t rank = rules_.rank_of_label(label);
    const size_t head = tokens_[index].head;
    by_dependents_[head] |= rules_.banned_above(rank);
    below_[head] |= rules_.banned_by(LabelRules::kSiblingLabel, rank);
    below_[index + 1] |= rules_.banned_by(LabelRules::kHeadLabel, rank);
  }

 private:
  const LabelRules& rules_;
  std::span<const Token> tokens_;
  // Both are by position.
  std::span<LabelRules::Ranks> by_dependents_;  // For the word itself.
  std::span<LabelRules::Ranks> below_;          // For its dependents.
};

}  // namespace arcmix
