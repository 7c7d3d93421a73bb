#pragma once

#include "train/options.h"
#include "train/outbox.h"
#include "train/shared_weights.h"

namespace arcmix {

/// Iterative parameter mixing: at the end of a round, each weight moves by the sum of the shards'
/// changes to it, divided by all shards or by those that changed it.
///
/// The sum is a sparse allreduce in its two usual halves. Changes go to the rank that owns their
/// key, which adds them up and keeps the averages; then all ranks gather the results. A large round
/// goes in several passes over parts of the keys, so that the buffers are bounded.
class Mixer {
 public:
  /// `pass_size` is the number of changes, on all ranks together, that one pass aims at.
  ///
  /// A key's owner holds its mixed changes back until they add up to `threshold`, at most
  /// `History::kPendingLimit`. Most never do, and so cost the other ranks nothing.
  Mixer(Cluster& cluster, Mixing rule, size_t pass_size, Weight threshold = 1);

  static size_t buffer_bytes(size_t pass_size, uint32_t ranks);
  static size_t arena_bytes(size_t pass_size, uint32_t ranks);
  /// Chance makes some passes larger than they aim to be.
  static size_t largest_pass(size_t pass_size) { return pass_size + pass_size / 8 + 1024; }

  struct Result {
    uint64_t evicted = 0;
    uint64_t applied = 0;
    double repeated_seconds = 0;  // On work that every rank does in full.
  };

  /// The size of a round, over all ranks.
  struct RoundSize {
    uint64_t changes;
    uint32_t shards;
    uint64_t steps;         // Of each shard.
    uint32_t emphasis = 1;  // How many times each step counts in the average.
  };

  /// A collective.
  Result mix(std::span<const Change> changes, RoundSize round, SharedWeights& weights,
             Arena& arena);

 private:
  void send_to_owners(std::span<const Change> changes, uint64_t pass, uint64_t passes,
                      const SharedWeights& weights);
  /// One change for each key.
  std::span<const Change> merge_received(uint32_t shards, Arena& arena) const;
  void enter_in_ledger(std::span<const Change> mixed, uint32_t emphasis, SharedWeights& weights);

  Cluster& cluster_;
  Mixing rule_;
  size_t pass_size_;
  Weight threshold_;
  std::vector<int> counts_;
  std::vector<size_t> places_;
  std::vector<Change> outgoing_;
  std::vector<Change> received_;
  std::vector<KeyWeight> own_results_;
  std::vector<KeyWeight> all_results_;
};

}  // namespace arcmix
