#pragma once

#include "cluster/communicator.h"
#include "model/calibration.h"

namespace arcmix {

/// How often each claim was right, by its word's margins. Counts are all that a fit needs, so it
/// does not depend on how ranks and threads shared the sentences.
class MarginCounts {
 public:
  /// Counts what `gold` has an answer for. Threads may call it at once.
  void add(std::span<const Token> gold, std::span<const Token> parsed,
           std::span<const ArcMargins> margins, TagSource tags);
  void sum_over(Communicator& ranks) { ranks.sum(counts_); }

  /// Logistic regression, with each term drawn towards that of `prior` as if by a few dozen words.
  /// A greater margin never gets a smaller probability.
  Calibration fit(Calibration prior) const;

 private:
  static size_t place_of(TagSource tags, Claim claim, int tree_level, int label_level);
  void refine(TagSource tags, Claim claim, Logistic& curve) const;

  /// At each place, the wrong ones and then the right ones.
  std::vector<uint64_t> counts_ =
      std::vector<uint64_t>(2 * kTagSources * kClaims * kMarginLevels * kMarginLevels);
};

}  // namespace arcmix
