#pragma once

#include <vector>

#include "weights/packed_weights.h"
#include "weights/weight_view.h"

namespace arcmix {

/// Finished weights for scoring, in half the bytes of a `WeightTable`, so that the cache holds
/// twice as many. Look-ups are still exact: there are at least 2^16 buckets, so a key's bucket and
/// 16 more bits identify it.
class FrozenWeights final : public WeightView {
 public:
  static constexpr size_t kLanes = 8;

  struct Bucket {
    std::array<uint16_t, kLanes> tags;  // Ascending, with UINT16_MAX in the empty slots.
    std::array<int16_t, kLanes> values;
  };

  /// Spends memory on speed: its buckets are so empty that look-ups seldom overflow.
  FrozenWeights() = default;
  /// Keeps within `bytes_for(capacity)`, and takes that memory now.
  explicit FrozenWeights(size_t capacity);

  /// Takes more memory only if it has too little.
  void assign(const PackedWeights& packed);

  static size_t bytes_for(size_t weights);

  void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const override;

  /// A key's bucket is in the bits from 32 up, and its tag in the 16 below those.
  uint64_t place_of(Key key) const { return uint64_t{key} * bucket_count_; }
  const Bucket* buckets() const { return reinterpret_cast<const Bucket*>(pages_.data()); }
  /// The value of a key whose tag is above all those in its bucket.
  int32_t overflow_value(Key key) const { return overflow_.find(key); }

 private:
  Pages pages_;
  bool is_budgeted_ = false;
  uint32_t bucket_count_ = 0;
  Weight unit_ = 1;
  OrderedTable<int32_t> overflow_{0};
};

}  // namespace arcmix
