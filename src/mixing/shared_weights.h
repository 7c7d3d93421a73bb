#pragma once

#include "base/thread_pool.h"
#include "cluster/communicator.h"
#include "mixing/owned_weight.h"
#include "mixing/settings.h"
#include "weights/packed_weights.h"
#include "weights/weight_table.h"

namespace arcmix {

/// The weights of the stage that is being trained.
///
/// Every rank has all the current weights, for scoring, in one table that its threads share. Each
/// also owns an equal range of keys, and keeps for those alone an owner's table of what averaging
/// needs.
class SharedWeights {
 public:
  SharedWeights(Communicator& ranks, ThreadPool& pool, const MixingSettings& settings);

  static size_t bytes_for(const MixingSettings& settings, uint32_t ranks);

  /// Ties make the size of a snapshot approximate.
  static uint64_t largest_snapshot(uint64_t most) {
    constexpr uint64_t kLeastRoom = 1024;
    return most + most / 64 + kLeastRoom;
  }

  WeightTable& table() { return table_; }
  OrderedTable<OwnedWeight>& owned() { return owned_; }

  /// The steps taken by all shards together, each counted by its weight in the average.
  uint64_t steps() const { return steps_; }
  void add_steps(uint64_t steps) { steps_ += steps; }

  void clear();
  /// All ranks add the same weights, each key once.
  void restore(const LiveWeight& live);

  // The rest are collectives.

  /// Takes the mean of some finished weights into empty tables, as far as the cap allows, and
  /// returns how many it dropped. Their rows of classes may widen.
  uint64_t start_from(std::span<const PackedWeights* const> all, size_t earlier_row_size,
                      size_t row_size);

  /// The keys with a weight or an entry in the owner's table.
  uint64_t count();

  /// If more were `counted` than the cap, drops the least until a fifth of it is free, and returns
  /// how many went. Keys without a weight go first, which only their owners see. If weights must go
  /// too, every rank repeats that work, so it frees three tenths and adds to `repeated_seconds`.
  uint64_t enforce_cap(uint64_t counted, double* repeated_seconds = nullptr);

  /// About the `most` largest weights, averaged or as they stand, in at most `largest_value` units.
  PackedWeights snapshot(bool averaged, uint64_t most, int16_t largest_value);

  /// Gives the first rank every weight, in order of key.
  void for_each_weight(const std::function<void(const LiveWeight&)>& visit);

 private:
  Communicator& ranks_;
  ThreadPool& pool_;
  MixingSettings settings_;
  WeightTable table_;
  OrderedTable<OwnedWeight> owned_;
  uint64_t steps_ = 0;
};

}  // namespace arcmix
