#pragma once

#include <optional>
#include <vector>

#include "weights/ordered_table.h"
#include "weights/row_sums.h"

namespace arcmix {

/// Copies of a table's fullest rows, with a weight for every class so that vectors can add them.
/// Those are the rows of the commonest features, so a few megabytes serve most look-ups.
class DenseRows {
 public:
  DenseRows(const OrderedTable<Weight>& table, size_t classes, ThreadPool& pool);

  /// The most that it takes beside a table of `weights` weights.
  static size_t bytes_for(size_t weights) { return std::min(kMostBytes, 16 * weights); }

  size_t width() const { return width_; }

  void prefetch(Key first) const { prefetch_line(&slots_[slot_of(first)]); }

  /// `first` is the key of the row's class 0. Null if the row has no copy.
  const int16_t* find(Key first) const {
    const Slot& slot = slots_[slot_of(first)];
    return slot.first == first ? weights_ + slot.offset : nullptr;
  }

  /// A row loses its copy if a weight does not fit in it. Threads may set different keys at once.
  void set(Key key, Weight weight) {
    const Key first = key & ~static_cast<Key>(row_size_ - 1);
    Slot& slot = slots_[slot_of(first)];
    const std::atomic_ref holder(slot.first);
    if (holder.load(std::memory_order_relaxed) != first) return;
    if (weight == static_cast<int16_t>(weight) && key - first < width_) {
      weights_[slot.offset + (key - first)] = static_cast<int16_t>(weight);
    } else {
      holder.store(kNoKey, std::memory_order_relaxed);
    }
  }

 private:
  static constexpr size_t kMostBytes = size_t{3} << 20;

  /// Rows that share a slot do not probe: the fuller one gets it, and the other stays sparse.
  struct Slot {
    Key first = kNoKey;
    uint32_t offset = 0;
  };

  size_t slot_of(Key first) const { return part_of_key(first, slots_.size()); }
  /// The keys of the rows that belong in one of several even parts of the slots; nothing if no row
  /// does.
  std::optional<KeyRange> keys_of(size_t part, size_t parts) const;

  size_t row_size_;
  size_t width_;
  std::vector<Slot> slots_;
  Pages pages_;
  int16_t* weights_;
};

}  // namespace arcmix
