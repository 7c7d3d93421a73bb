#pragma once

#include <algorithm>
#include <vector>

#include "base/hash.h"
#include "weights/key.h"

namespace arcmix {

/// Chooses about the largest so many weights, from a histogram of their sizes that can be added up
/// over threads and ranks.
class Selection {
 public:
  using Histogram = std::vector<uint64_t>;

  static Histogram empty_histogram() { return Histogram(kLargestSize + 1); }
  /// Large weights are few, so they are told apart only roughly.
  static size_t size_of(Weight weight) {
    const Weight size = std::abs(weight);
    return size < kExactSizes
               ? size
               : std::min(kExactSizes + (size - kExactSizes) / kRoughStep, kLargestSize);
  }

  /// `seed` must be new each time: the survivors of one draw would otherwise win every later one.
  Selection(const Histogram& histogram, uint64_t most, uint64_t seed) : seed_(seed) {
    for (; threshold_ > 0 && histogram[threshold_] <= most; --threshold_) {
      most -= histogram[threshold_];
    }
    tie_limit_ = threshold_ == 0 ? 0 : (most << 32) / histogram[threshold_];
  }

  /// Ties go by a hash of the key: by the key itself, the survivors would crowd one end of the
  /// ordered tables. Zero is never kept.
  bool keeps(Key key, Weight weight) const {
    const size_t size = size_of(weight);
    return size > threshold_ || (size == threshold_ && hash_number(key, seed_) >> 32 < tie_limit_);
  }

 private:
  static constexpr Weight kExactSizes = 8191;
  static constexpr Weight kRoughStep = 256;
  static constexpr Weight kLargestSize = kExactSizes + 1024;

  uint64_t seed_;
  size_t threshold_ = kLargestSize;
  uint64_t tie_limit_ = 0;
};

}  // namespace arcmix
