#pragma once

#include <span>

#include "weights/ordered_table.h"

namespace arcmix {

/// The weights that scoring reads: a bucket is one cache line of eight keys and eight weights.
class WeightTable : public OrderedTable<Weight> {
 public:
  /// Has room for `capacity` weights, at a load where about one search in fifty leaves its bucket.
  explicit WeightTable(size_t capacity = 0) : OrderedTable(slots_for(capacity)) {}

  static size_t bytes_for(size_t capacity) { return OrderedTable::bytes_for(slots_for(capacity)); }

  /// Adds `delta`, staying within `bound` of zero. A weight that becomes zero leaves the table.
  void add(Key key, Weight delta, Weight bound = INT32_MAX) {
    if (key == kNoKey) return;
    Weight& weight = at(key);
    weight = static_cast<Weight>(std::clamp<int64_t>(int64_t{weight} + delta, -bound, bound));
    if (weight == 0) erase(key);
  }

  /// `sums[i]` becomes the total weight of the keys from `ends[i - 1]` (or 0) up to `ends[i]`.
  /// Sums wrap on overflow, alike on every processor.
  void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const;

  /// The scores of all classes at once. A class's weight for a feature has the feature's key with
  /// the class in its low bits, so a feature's weights lie side by side and take one search.
  /// `scores.size()` is a power of two, and sets how many bits that is.
  void sum_rows(std::span<const Key> features, std::span<Weight> scores) const;

 private:
  static size_t slots_for(size_t capacity) { return capacity * 7 / 4; }
};

static_assert(sizeof(WeightTable::Bucket) == 64);

/// The key of the weight that `feature` gives to one class in a row of `row_size`.
constexpr Key class_key(Key feature, uint32_t class_index, size_t row_size) {
  return (feature & ~static_cast<Key>(row_size - 1)) | class_index;
}

}  // namespace arcmix
