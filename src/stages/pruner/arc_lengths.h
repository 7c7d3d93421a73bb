#pragma once

#include <span>
#include <vector>

#include "features/words.h"

namespace arcmix {

/// How long an arc can be, by its direction and its words' coarse tags, as seen in training. The
/// pruner does not score longer ones, which spares it most pairs of words. Neighbours and the root
/// are always allowed, so a tree is always left.
class ArcLengths {
 public:
  /// Pairs of tags share slots by their hashes, and a shared slot just allows more.
  static constexpr size_t kSlots = 8192;
  static constexpr uint8_t kAnyLength = UINT8_MAX;

  /// A histogram of lengths for each slot. Its counts add up over sentences and ranks.
  class Histogram {
   public:
    void add(std::span<const Token> tokens);
    std::span<uint64_t> counts() { return counts_; }

    /// The longest arc for each slot, with room to spare, passing over the rarest in a large
    /// corpus.
    std::vector<uint8_t> limits(uint64_t corpus_words) const;

   private:
    static constexpr size_t kClasses = 8;  // Up to 1, 2, 4 and so on.
    std::vector<uint64_t> counts_ = std::vector<uint64_t>(kSlots * kClasses);
  };

  static size_t slot_of(uint32_t head_tag, uint32_t dependent_tag, bool rightwards) {
    return ((3 * head_tag + dependent_tag) % (kSlots / 2)) * 2 + (rightwards ? 1 : 0);
  }
};

}  // namespace arcmix
