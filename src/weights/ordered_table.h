#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/pages.h"
#include "base/prefetch.h"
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
  explicit OrderedTable(size_t slots, uint32_t key_ranges = 1)
      : pages_(bytes_for(slots)),
        buckets_(reinterpret_cast<Bucket*>(pages_.data()), pages_.size() / sizeof(Bucket)),
        homes_(static_cast<uint32_t>(buckets_.size() - kSpareBuckets)),
        key_ranges_(key_ranges) {
    clear();
  }

  /// Room for `capacity` entries, at a load where few searches leave their first bucket.
  static size_t slots_for(size_t capacity) { return capacity * 7 / 4; }

  static size_t bytes_for(size_t slots) {
    return (slots / kLanes + 1 + kSpareBuckets) * sizeof(Bucket);
  }

  size_t size() const { return size_; }
  size_t bytes() const { return pages_.size(); }
  const Bucket* buckets() const { return buckets_.data(); }
  /// A key's home bucket is in the bits from 32 up.
  uint64_t place_of(Key key) const { return uint64_t{Key{key * key_ranges_}} * homes_; }
  size_t home(Key key) const { return place_of(key) >> 32; }

  /// Calls `visit` with each of `items`, having fetched what `at(item.key)` will touch.
  template <class Items, class Visit>
  void for_each_fetched(const Items& items, Visit visit) const {
    constexpr size_t kLead = 24;
    for (size_t i = 0; i < items.size(); ++i) {
      if (i + 2 * kLead < items.size()) {
        prefetch_bucket(home(items[i + 2 * kLead].key));
        // A home that has arrived shows whether a search or an insertion may go past it.
        const size_t nearer = home(items[i + kLead].key);
        prefetch_bucket(nearer + size_t{buckets_[nearer].keys.back() != kNoKey});
      }
      visit(items[i]);
    }
  }

  /// Zero for a key that is not there.
  Value find(Key key) const {
    const Bucket& bucket = buckets_[bucket_of(key)];
    const size_t lane = lane_of(bucket, key);
    return bucket.keys[lane] == key ? bucket.values[lane] : Value{};
  }

  /// Inserts the key with value zero if it is not there. `key` must not be kNoKey.
  Value& at(Key key) {
    const size_t index = bucket_of(key);
    Bucket& bucket = buckets_[index];
    const size_t lane = lane_of(bucket, key);
    if (bucket.keys[lane] != key) insert(index, lane, key);
    return bucket.values[lane];
  }

  void erase(Key key) {
    size_t index = bucket_of(key);
    size_t lane = lane_of(buckets_[index], key);
    if (key == kNoKey || buckets_[index].keys[lane] != key) return;
    --size_;
    for (;; ++index, lane = 0) {
      Bucket& bucket = buckets_[index];
      const bool was_full = bucket.keys.back() != kNoKey;
      close_gap(bucket.keys, lane, kNoKey);
      close_gap(bucket.values, lane, Value{});
      if (!was_full) return;
      const Bucket& next = buckets_[index + 1];
      if (next.keys[0] == kNoKey || home(next.keys[0]) > index) return;
      bucket.keys.back() = next.keys[0];
      bucket.values.back() = next.values[0];
    }
  }

  void clear() {
    for (Bucket& bucket : buckets_) bucket = empty_bucket();
    size_ = next_slot_ = 0;
  }

  /// Fills a cleared table with ascending keys, several times faster than `at`.
  void append(Key key, Value value) {
    next_slot_ = std::max(next_slot_, home(key) * kLanes);
    check_room(next_slot_ / kLanes);
    Bucket& bucket = buckets_[next_slot_ / kLanes];
    bucket.keys[next_slot_ % kLanes] = key;
    bucket.values[next_slot_ % kLanes] = value;
    ++next_slot_;
    ++size_;
  }

  /// Calls `visit(key, value)` in ascending order of key.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Bucket& bucket : buckets_) visit_bucket(bucket, visit);
  }

  template <class Test>
  void erase_if(Test test) {
    size_ = next_slot_ = 0;
    // A kept entry can only move towards the front, into slots that were already emptied.
    for (Bucket& bucket : buckets_) {
      visit_bucket(std::exchange(bucket, empty_bucket()), [&](Key key, Value value) {
        if (!test(key, value)) append(key, value);
      });
    }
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
  /// Room for overflow past the last home. The very last bucket stays empty and ends any search.
  static constexpr size_t kSpareBuckets = 512;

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
    ++size_;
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
