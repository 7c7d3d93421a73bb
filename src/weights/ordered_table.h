#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/memory.h"
#include "base/slices.h"
#include "base/thread_pool.h"
#include "weights/key.h"

namespace arcmix {

/// An open-addressing table in buckets of eight that keeps its keys in ascending order.
///
/// A key's home bucket rises with the key, and a full bucket passes its largest key to the next.
/// So a search moves on only if its key is above the bucket's last, the layout does not depend on
/// the order of insertion, and saving and loading sorted keys are sequential.
template <class Value>
class OrderedTable {
 public:
  static constexpr size_t kLanes = 8;

  struct Bucket {
    std::array<Key, kLanes> keys;  // Ascending, with kNoKey in the empty slots.
    std::array<Value, kLanes> values;
  };

  /// If the table will see only one of `key_ranges` equal ranges of keys, it spreads that range
  /// over all its slots. The table never grows: the caller keeps it well below `slots` entries.
  /// A large one is quicker to make on the threads of a `pool`.
  explicit OrderedTable(size_t slots, uint32_t key_ranges = 1, ThreadPool* pool = nullptr)
      : pages_(Pages::untouched(bytes_for(slots))),
        buckets_(reinterpret_cast<Bucket*>(pages_.data()), pages_.size() / sizeof(Bucket)),
        homes_(static_cast<uint32_t>(buckets_.size() - spare_buckets(slots))),
        key_ranges_(key_ranges) {
    clear(pool);
  }

  /// Room for `capacity` entries, at a load where few searches leave their first bucket.
  static size_t slots_for(size_t capacity) { return capacity * 7 / 4; }

  static size_t bytes_for(size_t slots) {
    return (slots / kLanes + 1 + spare_buckets(slots)) * sizeof(Bucket);
  }

  size_t size() const { return size_; }
  size_t bytes() const { return pages_.size(); }
  const Bucket* buckets() const { return buckets_.data(); }
  /// A key's home bucket is in the bits from 32 up.
  uint64_t place_of(Key key) const { return uint64_t{Key{key * key_ranges_}} * homes_; }
  size_t home(Key key) const { return place_of(key) >> 32; }

  /// Zero for a key that is not there.
  Value find(Key key) const {
    const Bucket& bucket = buckets_[bucket_of(key)];
    const size_t lane = lane_of(bucket, key);
    return bucket.keys[lane] == key ? bucket.values[lane] : Value{};
  }

  /// Calls `edit_value(value)`, with zero for a key that is not there, and keeps the key only if
  /// that returns true. `key` must not be kNoKey.
  template <class Edit>
  void edit(Key key, Edit edit_value) {
    edit_counting(key, edit_value, size_);
  }

  /// The same with `edit_item(item, value)` for each of `items`, whose keys are in `range`.
  ///
  /// Threads may do this at once for ranges that do not overlap. An edit that could spill into the
  /// next range's buckets is not made: its item joins `deferred`, for when all threads are done.
  template <class Item, class Edit>
  void edit_range(KeyRange range, std::span<const Item> items, Edit edit_item,
                  std::vector<Item>& deferred) {
    const size_t first = home(range.first);
    size_t fence = home(range.last);
    size_t growth = 0;  // It may wrap below zero.
    for_each_fetched(items, fence, [&](const Item& item) {
      while (fence > first && is_full(fence - 1)) --fence;
      if (home(item.key) >= fence) return deferred.push_back(item);
      edit_counting(
          item.key, [&](Value& value) { return edit_item(item, value); }, growth);
    });
    std::atomic_ref(size_) += growth;
  }

  void clear(ThreadPool* pool = nullptr) {
    size_ = next_slot_ = 0;
    if (pool == nullptr) return void(std::ranges::fill(buckets_, empty_bucket()));
    pool->run(pool->slices(), [&](size_t slice, Worker& /*worker*/) {
      std::ranges::fill(slice_of(buckets_, slice, pool->slices()), empty_bucket());
    });
  }

  /// Fills a cleared table with ascending keys, several times faster than `edit`.
  void append(Key key, Value value) {
    put_from(next_slot_, key, value);
    ++size_;
  }

  /// Calls `visit(key, value)` in ascending order of key.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Bucket& bucket : buckets_) visit_bucket(bucket, visit);
  }

  /// The same for one of `slices` successive parts of the table.
  template <class Visit>
  void for_each_in_slice(size_t slice, size_t slices, Visit visit) const {
    for (const Bucket& bucket : slice_of(buckets_, slice, slices)) visit_bucket(bucket, visit);
  }

  /// The same for the keys in a range.
  template <class Visit>
  void for_each_in(KeyRange range, Visit visit) const {
    const size_t last = bucket_of(range.last);
    for (size_t index = home(range.first); index <= last; ++index) {
      visit_bucket(buckets_[index], [&](Key key, Value value) {
        if (range.first <= key && key <= range.last) visit(key, value);
      });
    }
  }

  /// Threads call `test` at once.
  template <class Test>
  void erase_if(ThreadPool& pool, Test test) {
    // Nothing has spilled over from a bucket that is not full, so a part may start after one.
    std::vector<size_t> starts(pool.slices() + 1, buckets_.size());
    for (size_t part = 0; part < pool.slices(); ++part) {
      size_t& start = starts[part] = start_of_slice(buckets_.size(), part, pool.slices());
      while (start > 0 && is_full(start - 1)) ++start;
    }
    size_ = 0;
    pool.run(pool.slices(), [&](size_t part, Worker& /*worker*/) {
      size_t slot = 0;
      size_t kept = 0;
      // A kept entry can only move towards the front, into slots that were already emptied.
      for (size_t index = starts[part]; index < starts[part + 1]; ++index) {
        visit_bucket(std::exchange(buckets_[index], empty_bucket()), [&](Key key, Value value) {
          if (test(key, value)) return;
          put_from(slot, key, value);
          ++kept;
        });
      }
      std::atomic_ref(size_) += kept;
    });
  }

 protected:
  size_t bucket_of(Key key) const {
    size_t index = home(key);
    while (key > buckets_[index].keys.back()) ++index;
    return index;
  }

  /// A binary search without branches. The bucket's last key must not be below `key`.
  static size_t lane_of(const Bucket& bucket, Key key) {
    size_t lane = 4 * size_t{bucket.keys[3] < key};
    lane += 2 * size_t{bucket.keys[lane + 1] < key};
    return lane + size_t{bucket.keys[lane] < key};
  }

 private:
  /// Room for overflow past the last home, where whole rows of classes may pile up. The very last
  /// bucket stays empty and ends any search.
  static size_t spare_buckets(size_t slots) {
    return std::clamp<size_t>(slots / kLanes, 512, 4096);
  }

  /// Takes the key's first slot from `slot` on, which must all be empty, and moves `slot` past it.
  void put_from(size_t& slot, Key key, Value value) {
    slot = std::max(slot, home(key) * kLanes);
    check_room(slot / kLanes);
    Bucket& bucket = buckets_[slot / kLanes];
    bucket.keys[slot % kLanes] = key;
    bucket.values[slot++ % kLanes] = value;
  }

  bool is_full(size_t index) const { return buckets_[index].keys.back() != kNoKey; }

  /// Calls `visit` with each of `items`, having fetched what a change to `item.key` will touch. It
  /// reads no bucket from `end` on.
  template <class Item, class Visit>
  void for_each_fetched(std::span<const Item> items, size_t end, Visit visit) const {
    constexpr size_t kLead = 24;
    for (const Item& item : items.first(std::min(items.size(), 2 * kLead))) {
      prefetch_bucket(home(item.key));
    }
    for (size_t i = 0; i < items.size(); ++i) {
      if (i + 2 * kLead < items.size()) {
        prefetch_bucket(home(items[i + 2 * kLead].key));
        // A home that has arrived shows whether a search or an insertion may go past it.
        const size_t nearer = home(items[i + kLead].key);
        if (nearer < end) prefetch_bucket(nearer + size_t{is_full(nearer)});
      }
      visit(items[i]);
    }
  }

  /// As `edit`, but counts entries in `size`. It touches only the buckets from the key's home to
  /// the first that is not full.
  template <class Edit>
  void edit_counting(Key key, Edit edit_value, size_t& size) {
    const size_t index = bucket_of(key);
    const size_t lane = lane_of(buckets_[index], key);
    if (buckets_[index].keys[lane] != key) {
      insert(index, lane, key);
      ++size;
    }
    if (edit_value(buckets_[index].values[lane])) return;
    remove(index, lane);
    --size;
  }

  void remove(size_t index, size_t lane) {
    for (;; ++index, lane = 0) {
      Bucket& bucket = buckets_[index];
      const bool was_full = is_full(index);
      close_gap(bucket.keys, lane, kNoKey);
      close_gap(bucket.values, lane, Value{});
      if (!was_full) return;
      const Bucket& next = buckets_[index + 1];
      if (next.keys[0] == kNoKey || home(next.keys[0]) > index) return;
      bucket.keys.back() = next.keys[0];
      bucket.values.back() = next.values[0];
    }
  }

  void prefetch_bucket(size_t index) const {
    prefetch_line(&buckets_[index]);
    if constexpr (sizeof(Bucket) > 64) prefetch_line(&buckets_[index].values.back());
  }

  static Bucket empty_bucket() {
    Bucket bucket{};
    bucket.keys.fill(kNoKey);
    return bucket;
  }

  template <class Visit>
  static void visit_bucket(const Bucket& bucket, Visit&& visit) {
    for (size_t lane = 0; lane < kLanes && bucket.keys[lane] != kNoKey; ++lane) {
      visit(bucket.keys[lane], bucket.values[lane]);
    }
  }

  /// Puts `item` at `lane` and returns the item that falls off the end.
  template <class T>
  static T open_gap(std::array<T, kLanes>& items, size_t lane, T item) {
    const T last = items.back();
    for (size_t i = kLanes - 1; i > 0; --i) items[i] = items[i - size_t{i > lane}];
    items[lane] = item;
    return last;
  }

  template <class T>
  static void close_gap(std::array<T, kLanes>& items, size_t lane, T empty) {
    for (size_t i = 0; i + 1 < kLanes; ++i) items[i] = items[i + size_t{i >= lane}];
    items.back() = empty;
  }

  void insert(size_t index, size_t lane, Key key) {
    for (Value value{}; key != kNoKey; ++index, lane = 0) {
      check_room(index);
      key = open_gap(buckets_[index].keys, lane, key);
      value = open_gap(buckets_[index].values, lane, value);
    }
  }

  void check_room(size_t index) const {
    if (index + 1 >= buckets_.size()) fail("the weight table is full: its keys are not spread out");
  }

  Pages pages_;
  std::span<Bucket> buckets_;
  uint32_t homes_;
  uint32_t key_ranges_;
  size_t size_ = 0;
  size_t next_slot_ = 0;
};

}  // namespace arcmix
