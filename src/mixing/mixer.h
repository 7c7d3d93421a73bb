#pragma once

#include <optional>

#include "mixing/outbox.h"
#include "mixing/settings.h"
#include "mixing/shared_weights.h"

namespace arcmix {

/// Iterative parameter mixing: at the end of a round, each weight moves by the sum of the shards'
/// changes to it, divided by all shards or by those that changed it.
///
/// The sum is a sparse allreduce in its two usual halves. Changes go to the rank that owns their
/// key, which adds them up and keeps the averages; then all ranks gather the results. Threads share
/// both halves by bins of keys. A large round goes in several passes over parts of the keys, so
/// that the buffers are bounded. Any other takes two trips across the network.
class Mixer {
 public:
  Mixer(Communicator& ranks, ThreadPool& pool, const MixingSettings& settings, KeyBins bins);

  static size_t buffer_bytes(const MixingSettings& settings, KeyBins bins);
  /// For each thread.
  static size_t arena_bytes(const MixingSettings& settings, KeyBins bins);

  struct Result {
    uint64_t changes = 0;  // Of all ranks.
    uint64_t evicted = 0;
    uint64_t applied = 0;
    double repeated_seconds = 0;  // On work that every rank does in full, summed over its threads.
  };

  /// The size of a round, over all ranks.
  struct RoundSize {
    uint32_t shards;
    uint64_t steps;                 // Of each shard.
    uint32_t averaging_weight = 1;  // How many times each step counts in the average.
  };

  /// A collective. It adds up `sums` over the ranks on the way.
  Result mix(const Outbox& outbox, RoundSize round, SharedWeights& weights,
             std::span<uint64_t> sums = {});

 private:
  /// One of the parts of the keys that a round is mixed in.
  struct Pass {
    bool has(Key key) const { return part_of_key(scramble(key), count) == number; }
    size_t count_in(std::span<const Change> changes) const {
      if (count == 1) return changes.size();
      return std::ranges::count_if(changes, [&](const Change& change) { return has(change.key); });
    }

    uint64_t number;
    uint64_t count;
  };

  /// What the task of one bin leaves behind.
  struct alignas(kThreadSpacing) BinWork {
    std::vector<KeyWeight> results;
    std::vector<Change> not_entered;
    std::vector<KeyWeight> not_applied;
    double apply_seconds = 0;
  };

  size_t first_own_bin() const { return size_t{ranks_.rank()} * bins_.per_rank; }
  size_t other_bins() const { return bins_.count() - bins_.per_rank; }
  size_t other_bin(size_t number) const {
    return number < first_own_bin() ? number : number + bins_.per_rank;
  }

  /// Without a pass, it sends no changes.
  void exchange(const Outbox& outbox, std::optional<Pass> pass, std::span<uint64_t> sums);
  /// One change for each key of one of this rank's bins.
  std::span<const Change> merge(size_t bin, const Outbox& outbox, Pass pass, uint32_t shards,
                                Arena& arena) const;
  void mix_own_bins(const Outbox& outbox, Pass pass, RoundSize round, SharedWeights& weights);
  /// Applies the results of all ranks, this one's while the others' travel. Returns the keys that
  /// all ranks own.
  uint64_t share_results(SharedWeights& weights);
  void apply(size_t bin, std::span<const KeyWeight> results, WeightTable& table);

  Communicator& ranks_;
  ThreadPool& pool_;
  MixingSettings settings_;
  KeyBins bins_;
  std::vector<BinWork> work_;
  // These two are places in `outgoing_`.
  std::vector<size_t> bin_starts_;
  std::vector<size_t> sent_starts_;
  std::vector<size_t> received_counts_;
  // These four are in order of bin; `received_` is so for each sender.
  std::vector<Change> outgoing_;
  std::vector<Change> received_;
  std::vector<KeyWeight> own_results_;
  std::vector<KeyWeight> other_results_;
};

}  // namespace arcmix
