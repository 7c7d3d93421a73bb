#pragma once

#include <span>

#include "base/arena.h"
#include "weights/key.h"

namespace arcmix {

/// Sums the weights of equal keys in place, keeping the order in which keys first came. Zero sums
/// and kNoKey are dropped.
std::span<KeyWeight> sum_by_key(std::span<KeyWeight> terms, Arena& arena);

/// A wrong decision: the features of the right answer, and those of the one chosen.
struct Mistake {
  std::span<const Key> wanted;
  std::span<const Key> chosen;
  int32_t cost;  // In wrong words.
};

/// How a stage decides while it is being trained.
struct Handicap {
  /// Added to the score of each wrong choice, so that the right one has to win by a margin.
  Weight cost = 0;
  /// Features in this stretch of keys, which wraps round, are hidden for one sentence.
  Key hidden_from = 0;
  uint32_t hidden_count = 0;
  /// The percentage of words that look as if they had never been seen.
  uint32_t hidden_forms = 0;

  void hide(std::span<Key> keys) const {
    if (hidden_count == 0) return;
    const Key from = hidden_from;
    const uint32_t count = hidden_count;
    for (Key& key : keys) key = key - from < count ? kNoKey : key;
  }
};

}  // namespace arcmix
