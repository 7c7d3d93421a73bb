// From margins to the probabilities of being right, in integers.
#pragma once

#include "stages/stage.h"

namespace arcmix {

/// What may be right about a word.
enum class Claim : uint8_t { kHead, kLabel, kBoth, kLabelOfRightHead };
constexpr size_t kClaims = 4;

/// A parse from the model's own tags is wrong more often at the same margin.
enum class TagSource : uint8_t { kInput, kTagger };
constexpr size_t kTagSources = 2;

/// One plus a margin, on a logarithmic scale: in sixteenths of a doubling.
constexpr int kMarginLevels = 49;
int level_of(Score margin);

/// The log-odds of a claim, to base 2 and in weights, are `terms` times `inputs_for` the levels.
struct Logistic {
  static constexpr Weight kLargestTerm = 16 * kOne;
  static constexpr int kInputUnit = 16;
  using Vector = std::array<Weight, 3>;

  static Vector inputs_for(int tree_level, int label_level) {
    return {kInputUnit, tree_level, label_level};
  }
  /// Times kOne.
  int64_t probability(const Vector& inputs) const;

  Vector terms;
};

class Calibration {
 public:
  /// What is usual for the default learner. A fit leans on it where it has little to go by.
  Calibration();
  /// Throws if it is damaged.
  explicit Calibration(const Record& record);
  Record record() const;

  Logistic& of(TagSource tags, Claim claim) { return curves_[index_of(tags)][index_of(claim)]; }

  /// `given` is empty, or the sentence before its arcs were kept. Without `labelled`, only a given
  /// label has a probability.
  Confidence confidence(std::span<const ArcMargins> margins, std::span<const Token> given,
                        TagSource tags, bool labelled, Arena& arena) const;

 private:
  std::array<std::array<Logistic, kClaims>, kTagSources> curves_;
};

}  // namespace arcmix
