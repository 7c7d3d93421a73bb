#pragma once

#include "cluster/cluster.h"
#include "weights/packed_weights.h"

namespace arcmix {

/// The weights of the stage that is being trained.
///
/// Every rank has all the current weights, for scoring. Each also owns an equal range of keys, and
/// keeps for those alone a ledger of what averaging needs: the sum of a weight over all steps of
/// all shards is `weight * steps + ledger[key]`, so the ledger changes only when the weight does.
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
    int64_t ledger;
  };

  SharedWeights(Cluster& cluster, Limits limits);

  static size_t bytes_for(Limits limits, uint32_t ranks);

  WeightTable& table() { return table_; }
  OrderedTable<int64_t>& ledger() { return ledger_; }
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

  /// If there are more than the cap, drops the smallest weights until a fifth of it is free, and
  /// returns how many went. The time that every rank spends alike is added to `repeated_seconds`.
  uint64_t enforce_cap(double* repeated_seconds = nullptr);

  /// About the `most` largest weights, averaged or as they stand.
  PackedWeights snapshot(bool averaged, uint64_t most);

  /// Gives all ranks every entry, in order of key.
  void for_each_entry(const std::function<void(const Entry&)>& visit);

 private:
  Cluster& cluster_;
  Limits limits_;
  WeightTable table_;
  OrderedTable<int64_t> ledger_;
  uint64_t steps_ = 0;
};

}  // namespace arcmix
