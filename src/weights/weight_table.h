#pragma once

#include <optional>
#include <span>

#include "base/memory.h"
#include "weights/dense_rows.h"
#include "weights/ordered_table.h"
#include "weights/row_sums.h"
#include "weights/weight_view.h"

namespace arcmix {

/// The weights that training reads and changes: a bucket is one cache line of eight keys and eight
/// weights.
class WeightTable final : public WeightView, private OrderedTable<Weight> {
 public:
  using OrderedTable::Bucket, OrderedTable::kLanes;
  using OrderedTable::buckets, OrderedTable::bytes, OrderedTable::place_of, OrderedTable::size;
  using OrderedTable::find, OrderedTable::for_each;

  /// Has room for `capacity` weights.
  explicit WeightTable(size_t capacity = 0, ThreadPool* pool = nullptr)
      : OrderedTable(slots_for(capacity), 1, pool) {}

  static size_t bytes_for(size_t capacity) { return OrderedTable::bytes_for(slots_for(capacity)); }

  /// Adds `delta`, staying within kMaxWeight of zero. A weight that becomes zero leaves the table.
  void add(Key key, Weight delta) {
    if (key != kNoKey) edit(key, [&](Weight& weight) { return move({key, delta}, weight); });
  }

  /// The same for many changes, on terms that let threads share the work; see `edit_range`.
  void add_range(KeyRange range, std::span<const KeyWeight> changes,
                 std::vector<KeyWeight>& deferred) {
    const auto add_one = [&](KeyWeight change, Weight& weight) { return move(change, weight); };
    edit_range(range, changes, add_one, deferred);
  }

  void clear(ThreadPool* pool = nullptr) {
    dense_rows_.reset();
    OrderedTable::clear(pool);
  }

  template <class Test>
  void erase_if(ThreadPool& pool, Test test) {
    OrderedTable::erase_if(pool, test);
    if (dense_rows_) speed_up_rows(dense_rows_->width(), pool);
  }

  /// Makes `add_rows` faster, with the same results, by copying the rows that are fullest now.
  void speed_up_rows(size_t classes, ThreadPool& pool) {
    dense_rows_.reset();
    if (row_width(classes) >= kRowBlock)
      dense_rows_.emplace(static_cast<const OrderedTable&>(*this), classes, pool);
  }

  void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const override;
  /// The same, adding to what `sums` holds.
  void add_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const;

  /// Where some features' weights for all classes are. It lasts until the table changes.
  struct Rows {
    std::span<const int16_t* const> dense;
    std::span<const Key> sparse;
  };

  /// Reading rows takes three steps, and the first two start to fetch what the next needs: do other
  /// work in between. `row_size` is that of `class_key`.
  void prefetch_rows(std::span<const Key> features, size_t row_size) const;
  Rows find_rows(std::span<const Key> features, size_t row_size, Arena& arena) const;

  /// Adds the rows to `scores`, which has a row's size.
  void add_rows(const Rows& rows, std::span<Weight> scores) const;

  /// The same for one row, by the key of its class 0, in one step.
  void add_sparse_row(Key first, std::span<Weight> scores) const;

 private:
  /// Says whether any weight is left.
  bool move(KeyWeight change, Weight& weight) {
    weight = static_cast<Weight>(
        std::clamp<int64_t>(int64_t{weight} + change.weight, -kMaxWeight, kMaxWeight));
    if (dense_rows_) dense_rows_->set(change.key, weight);
    return weight != 0;
  }

  std::optional<DenseRows> dense_rows_;
};

static_assert(sizeof(WeightTable::Bucket) == 64);

}  // namespace arcmix
