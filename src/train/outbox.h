#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "weights/sparse_update.h"
#include "weights/weight_table.h"

namespace arcmix {

/// What one shard did to one weight in a round.
struct Change {
  Key key;
  Weight delta;
  /// The sum, over the shard's steps in the round, of how far the weight then was from its start.
  int64_t held;
};

/// The changes that this rank's shards make in a round, one shard after the other.
///
/// A shard starts from the mixed weights and sees its own updates only. They are applied to the
/// shared table in place and undone when its turn ends, which spares a copy of the table.
class Outbox {
 public:
  /// A shard may change `quota` weights in a round. Beyond that, it changes only those.
  Outbox(size_t shards, size_t quota);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;

  static size_t bytes_for(size_t shards, size_t quota);

  /// One step's update, with each key once. `steps_left` in the shard's round counts this one.
  void add(std::span<const KeyWeight> update, uint64_t steps_left, WeightTable& table);
  void end_shard(WeightTable& table);

  std::span<const Change> changes() const { return changes_; }
  /// The changes refused for the quota.
  uint64_t refused() const { return refused_; }
  void clear();

 private:
  struct KeyHash {
    size_t operator()(Key key) const { return scramble(key); }
  };
  using KeyIndex = tsl::robin_map<Key, uint32_t, KeyHash>;

  size_t quota_;
  std::vector<Change> changes_;
  size_t shard_start_ = 0;
  uint64_t refused_ = 0;
  KeyIndex index_;               // The shard's changes that are in the table, by their number.
  std::vector<Weight> applied_;  // How much of each is.
};

}  // namespace arcmix
