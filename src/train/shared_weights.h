#pragma once

#include "cluster/cluster.h"
#include "train/history.h"
#include "weights/packed_weights.h"
#include "weights/weight_table.h"

namespace arcmix {

/// The weights of the stage that is being trained.
///
/// Every rank has all the current weights, for scoring. Each also owns an equal range of keys, and
/// keeps for those alone a ledger of their histories.
class SharedWeights {
 public:
  struct Limits {
    uint64_t max_weights;
    uint64_t incoming;  // The most new keys between two calls of `enforce_cap`.
    uint64_t borrowed;  // The most keys that a shard adds for the length of its turn.
  };

  /// A weight with its history, as a checkpoint holds it.
  struct Entry {
    Key key;
    Weight weight;
    History history;
  };

  SharedWeights(Cluster& cluster, Limits limits);

  static size_t bytes_for(Limits limits, uint32_t ranks);

  /// Ties make the size of a snapshot approximate.
  static uint64_t largest_snapshot(uint64_t most) { return most + most / 64 + 1024; }

  WeightTable& table() { return table_; }
  OrderedTable<History>& ledger() { return ledger_; }
  uint32_t owner_of(Key key) const { return (uint64_t{key} * cluster_.size()) >> 32; }

  /// The steps taken by all shards together.
  uint64_t steps() const { return steps_; }
  void add_steps(uint64_t steps) { steps_ += steps; }

  void clear();
  /// All ranks add the same entries, each key once.
  void restore(const Entry& entry);

  // The rest are collectives.

  /// The keys with a weight or a history.
  uint64_t count();

  /// If there are more than the cap, drops the least until a fifth of it is free, and returns how
  /// many went. Keys without a weight go first, which only their owners see. If weights must go
  /// too, every rank repeats that work, so it frees three tenths and adds to `repeated_seconds`.
  uint64_t enforce_cap(double* repeated_seconds = nullptr);

  /// About the `most` largest weights, averaged or as they stand, in at most `largest_value` units.
  PackedWeights snapshot(bool averaged, uint64_t most, int16_t largest_value);

  /// Gives all ranks every entry, in order of key.
  void for_each_entry(const std::function<void(const Entry&)>& visit);

 private:
  Cluster& cluster_;
  Limits limits_;
  WeightTable table_;
  OrderedTable<History> ledger_;
  uint64_t steps_ = 0;
};

}  // namespace arcmix
