#pragma once

#include <bitset>

#include "stages/model_spec.h"

namespace arcmix {

/// What the training trees never do with a label, though chance would often have them do it: a
/// second subject, a dependent under a word that is always a leaf, an object that is a preposition.
///
/// Rules are about the commonest labels and tags, which are known here by their rank.
class LabelRules {
 public:
  static constexpr size_t kMostRanks = 96;
  /// The rank of all that are rarer. No rule is about it.
  static constexpr uint8_t kUnranked = kMostRanks;
  using Ranks = std::bitset<kMostRanks + 1>;

  /// What a word's label is paired with.
  enum Partner : uint8_t { kSiblingLabel, kHeadLabel, kOwnTag, kSideOfHead, kPartners };

  /// As a model stores it.
  struct Rule {
    bool operator==(const Rule&) const = default;

    Partner partner;
    uint8_t label;
    uint8_t other;  // A rank; for the side, 1 if the word comes after its head.
  };

  /// The ranks that the model's counts give now. A model stores them, as more training changes
  /// those.
  static Record ranks_for(const ModelSpec& model);
  static std::vector<Rule> rules_in(const Record& settings);
  static void store(std::span<const Rule> rules, Record& settings);

  /// There are none if `settings` is empty.
  LabelRules(const ModelSpec& model, const Record& settings);

  bool empty() const { return empty_; }
  uint8_t rank_of_label(size_t id) const { return label_ranks_[id]; }
  uint8_t rank_of_tag(uint32_t coarse_tag) const;

  /// The labels that a word may not have if its `partner` is `other`.
  const Ranks& banned_by(Partner partner, uint8_t other) const { return banned_[partner][other]; }
  /// Those that it may not have if a dependent's label is `other`.
  const Ranks& banned_above(uint8_t other) const { return banned_above_[other]; }

 private:
  bool empty_ = true;
  std::vector<uint8_t> label_ranks_;
  std::vector<uint32_t> tags_;  // By rank.
  std::array<std::array<Ranks, kMostRanks + 1>, kPartners> banned_{};
  std::array<Ranks, kMostRanks + 1> banned_above_{};
};

}  // namespace arcmix
