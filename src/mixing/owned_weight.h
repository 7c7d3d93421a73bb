#pragma once

#include <algorithm>
#include <cstdint>

#include "weights/key.h"

namespace arcmix {

/// What the rank that owns a weight knows of it beyond its value, in one number.
struct OwnedWeight {
  static constexpr int kPendingBits = 8;
  /// Pending changes are smaller than this.
  static constexpr Weight kPendingLimit = 1 << (kPendingBits - 1);

  /// The weight's sum over all steps of all shards, less its value times the steps. So it changes
  /// only when the weight does.
  int64_t correction() const { return (bits >> kPendingBits) + (pending() < 0 ? 1 : 0); }
  /// Mixed changes that are held back from the weight until they add up to more.
  Weight pending() const { return static_cast<int8_t>(bits); }

  /// The correction saturates, far beyond what any real run reaches.
  void update(int64_t more_correction, Weight new_pending) {
    constexpr int64_t kLargest = int64_t{1} << 54;
    bits = std::clamp(correction() + more_correction, -kLargest, kLargest) * (1 << kPendingBits) +
           new_pending;
  }

  int64_t bits = 0;
};

/// A weight in training with its entry, as a checkpoint holds it.
struct LiveWeight {
  Key key;
  Weight weight;
  OwnedWeight entry;
};

}  // namespace arcmix
