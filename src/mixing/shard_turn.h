#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "base/thread_pool.h"
#include "mixing/outbox.h"
#include "mixing/shard_view.h"

namespace arcmix {

/// Adds up one shard's updates during a round. A thread uses one for shard after shard.
class alignas(kThreadSpacing) ShardTurn {
 public:
  /// A shard may change `quota` weights in a round. Beyond that, it changes only those.
  ShardTurn(size_t quota, uint64_t most_steps);

  static size_t bytes_for(size_t quota, uint64_t most_steps);

  ShardView view_of(const WeightTable& mixed) const {
    return ShardView(mixed, own_.size() > 0 ? &own_ : nullptr);
  }

  /// One step's update, with each key once. `steps_left` in the turn counts this one.
  void add(std::span<const KeyWeight> update, uint64_t steps_left);

  std::span<const Change> changes() const { return changes_; }
  /// The changes refused for the quota.
  uint64_t refused() const { return refused_; }
  void clear();

 private:
  struct KeyHash {
    size_t operator()(Key key) const { return scramble(key); }
  };

  size_t quota_;
  std::vector<Change> changes_;
  uint64_t refused_ = 0;
  // Only a turn's later steps need these, so they stay empty in a turn of one.
  tsl::robin_map<Key, uint32_t, KeyHash> index_;  // Places in `changes_`.
  WeightTable own_;
};

}  // namespace arcmix
