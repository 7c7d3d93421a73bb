#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "weights/key.h"

namespace arcmix {

/// What one shard did to one weight in a round.
struct Change {
  Key key;
  Weight delta;
  /// The sum, over the shard's steps in the round, of how far the weight then was from its start.
  int64_t held;
};

/// Equal ranges of keys, which are the tasks of mixing. Each rank owns `per_rank` in a row.
struct KeyBins {
  size_t count() const { return size_t{ranks} * per_rank; }
  size_t bin_of(Key key) const { return part_of_key(key, count()); }
  KeyRange range_of(size_t bin) const {
    return {static_cast<Key>(first_key_of_part(bin, count())),
            static_cast<Key>(first_key_of_part(bin + 1, count()) - 1)};
  }

  uint32_t ranks;
  uint32_t per_rank;
};

/// The changes that this rank's shards made in a round, each shard's sorted into bins.
class Outbox {
 public:
  /// Has room for `shards` shards of `quota` changes.
  Outbox(size_t shards, size_t quota, KeyBins bins);

  static size_t bytes_for(size_t shards, size_t quota, KeyBins bins);

  /// Takes one shard's changes. Threads may do this at once.
  void put(std::span<const Change> changes);
  void clear() { shards_ = size_ = 0; }

  size_t size() const { return size_; }
  size_t shards() const { return shards_; }
  /// Shards are numbered as they came, which no sum depends on.
  std::span<const Change> in_bin(size_t shard, size_t bin) const {
    const size_t* starts = &starts_[shard * (bins_.count() + 1) + bin];
    return {changes_.data() + starts[0], changes_.data() + starts[1]};
  }

 private:
  KeyBins bins_;
  std::vector<Change> changes_;
  std::vector<size_t> starts_;  // For each shard, where each bin starts and the last one ends.
  std::atomic<size_t> shards_ = 0;
  std::atomic<size_t> size_ = 0;
};

}  // namespace arcmix
