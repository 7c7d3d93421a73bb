#pragma once

#include <optional>
#include <span>

#include "base/arena.h"
#include "weights/dense_rows.h"
#include "weights/ordered_table.h"

namespace arcmix {

/// The weights that scoring reads: a bucket is one cache line of eight keys and eight weights.
class WeightTable : private OrderedTable<Weight> {
 public:
  using OrderedTable::append, OrderedTable::find, OrderedTable::for_each, OrderedTable::prefetch;
  using OrderedTable::Bucket, OrderedTable::kLanes;
  using OrderedTable::buckets, OrderedTable::bytes, OrderedTable::home_count, OrderedTable::size;

  /// Has room for `capacity` weights, at a load where few searches leave their first bucket.
  explicit WeightTable(size_t capacity = 0) : OrderedTable(slots_for(capacity)) {}

  static size_t bytes_for(size_t capacity) { return OrderedTable::bytes_for(slots_for(capacity)); }

  /// Adds `delta`, staying within `bound` of zero. A weight that becomes zero leaves the table.
  void add(Key key, Weight delta, Weight bound = INT32_MAX) {
    if (key == kNoKey) return;
    Weight& weight = at(key);
    weight = static_cast<Weight>(std::clamp<int64_t>(int64_t{weight} + delta, -bound, bound));
    if (dense_rows_) dense_rows_->set(key, weight);
    if (weight == 0) erase(key);
  }

  void clear() {
    dense_rows_.reset();
    OrderedTable::clear();
  }

  template <class Test>
  void erase_if(Test test) {
    OrderedTable::erase_if(test);
    if (dense_rows_) speed_up_rows(dense_rows_->row_size());
  }

  /// Makes `add_rows` faster, with the same results, by copying the rows that are fullest now.
  void speed_up_rows(size_t row_size) {
    dense_rows_.reset();
    if (row_size >= kDenseBlock)
      dense_rows_.emplace(static_cast<const OrderedTable&>(*this), row_size);
  }

  /// `sums[i]` becomes the total weight of the keys from `ends[i - 1]` (or 0) up to `ends[i]`.
  /// Sums wrap on overflow, alike on every processor.
  void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const;

  /// Where some features' weights for all classes are. It lasts until the table changes.
  struct Rows {
    std::span<const int16_t* const> dense;
    std::span<const Key> sparse;
  };

  /// A class's weight for a feature has the feature's key with the class in its low bits, so a
  /// feature's weights lie side by side and take one search. `row_size` is a power of two. This
  /// starts to fetch them: do other work before `add_rows`.
  Rows find_rows(std::span<const Key> features, size_t row_size, Arena& arena) const;

  /// Adds the rows to `scores`, which has a row's size.
  void add_rows(const Rows& rows, std::span<Weight> scores) const;

 private:
  static constexpr size_t kDenseBlock = 4 * kLanes;

  static size_t slots_for(size_t capacity) { return capacity * 7 / 4; }

  void add_sparse_row(Key first, std::span<Weight> scores) const;

  std::optional<DenseRows> dense_rows_;
};

static_assert(sizeof(WeightTable::Bucket) == 64);

/// The key of the weight that `feature` gives to one class in a row of `row_size`.
constexpr Key class_key(Key feature, uint32_t class_index, size_t row_size) {
  return (feature & ~static_cast<Key>(row_size - 1)) | class_index;
}

}  // namespace arcmix
